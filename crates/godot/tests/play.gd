extends SceneTree
## Plays a script of tests/engines through the nodes, and writes the results beside it.

var world: NpcWorld = NpcWorld.new()
var agents: Dictionary[int, NpcAgent] = {}
var words: Array = []
var played: PackedStringArray = []
var folder: String = OS.get_cmdline_user_args()[0]


func _initialize() -> void:
	await process_frame
	world.behavior = load(folder.path_join("game.npc"))
	world.dice_seed = 7
	world.ticks_by_itself = false
	root.add_child(world)
	for line: String in FileAccess.get_file_as_string(folder.path_join("script.txt")).split("\n"):
		words = Array(line.split(" ", false))
		if not words.is_empty() and words[0] != "#":
			play(word())
	var file: FileAccess = FileAccess.open(folder.path_join("played.txt"), FileAccess.WRITE)
	file.store_string("\n".join(played) + "\n")
	quit()


func word() -> String:
	return words.pop_front()


func number() -> float:
	return word().to_float()


## It wraps, so that an id above 2^63 has its bits.
func whole() -> int:
	var value: int = 0
	for digit: String in word():
		value = value * 10 + digit.to_int()
	return value


func bits(value: float) -> String:
	return String.num_uint64(PackedFloat64Array([value]).to_byte_array().decode_u64(0), 16)


func typed() -> Variant:
	match word():
		"number":
			return number()
		"bool":
			return whole() == 1
		"point":
			return Vector2(number(), number())
		"item":
			return whole()
		"nothing":
			return null
	return word()


func play(call_name: String) -> void:
	match call_name:
		"edit":
			DirAccess.copy_absolute(folder.path_join("edited.npc"), folder.path_join("game.npc"))
			world.reload()
		"spawn":
			var agent: NpcAgent = NpcAgent.new()
			agent.key = whole()
			agent.archetype = word()
			agents[agent.key] = agent
			world.add_child(agent)
		"world":
			world.runtime.set_world(word(), typed())
		"forget":
			world.runtime.forget(word(), whole())
		"claims":
			var keys: PackedInt64Array = world.runtime.claims(
				word().trim_prefix("-"), whole(), word().trim_prefix("-")
			)
			played.append(" ".join(["claims"] + Array(keys)))
		"tick":
			tick(number())
		_:
			play_for(agents[whole()], call_name)


func play_for(agent: NpcAgent, call_name: String) -> void:
	var ticket: int = agent.get_meta("ticket", 0)
	var items: Array[Dictionary] = []
	match call_name:
		"despawn":
			agents.erase(agent.key)
			agent.free()
		"set":
			agent.set_value(word(), typed())
		"see":
			for _item: int in whole():
				var item: Dictionary = {"id": whole(), "distance": number()}
				item["position"] = Vector2(number(), number())
				items.append(item.merged({"is_hurt": whole() == 1, "kind": word()}))
			agent.see("prey", items)
		"near":
			var sense: String = word()
			for _item: int in whole():
				items.append({"id": whole(), "distance": number()})
			agent.see(sense, items)
		"finish":
			agent.finish(ticket)
		"fail":
			agent.fail(ticket)
		"emit":
			agent.emit_event(word(), number())
		"emit_by":
			agent.emit_event(word(), number(), whole())
		"set_level":
			world.runtime.set_level(agent.key, word(), whole(), number())
		"level":
			played.append("level " + bits(world.runtime.get_level(agent.key, word(), whole())))
		"memory":
			var held: Variant = agent.get_value(word())
			played.append("memory " + ("nothing" if held == null else String.num_uint64(held)))
		"stage":
			var stage: Dictionary = world.runtime.current(agent.key, "").get("stage", {})
			if stage.get("after") == "":
				stage["after"] = "none"
			played.append(
				"stage " + ("{index} of {count} after {after}".format(stage) if stage else "none")
			)


func tick(seconds: float) -> void:
	var keys: Array[int] = agents.keys()
	keys.sort()
	for agent: NpcAgent in agents.values():
		agent.choices.clear()
	world.tick(seconds)
	for entry: String in ["main", "speech"]:
		for key: int in keys:
			if agents[key].choices.has(entry):
				played.append(describe(entry, agents[key].choices[entry]))
				agents[key].set_meta("ticket", agents[key].choices["main"]["ticket"])


func describe(entry: String, choice: Dictionary) -> String:
	var line: String = "%s %d ticket=%d" % [entry, choice["key"], choice["ticket"]]
	line += " changed=%d score=%s" % [int(choice["changed"]), bits(choice["score"])]
	for ticket: int in choice["ended"]:
		line += " ended=%d" % ticket
	for step: Dictionary in choice["steps"]:
		line += " do=" + step["action"]
		for argument: Variant in step["args"]:
			match typeof(argument):
				TYPE_FLOAT:
					line += " number=" + bits(argument)
				TYPE_BOOL:
					line += " bool=%d" % int(argument)
				TYPE_VECTOR2:
					line += " point=%s,%s" % [bits(argument.x), bits(argument.y)]
				TYPE_STRING:
					line += " variant=" + argument
				_:
					line += " item=" + String.num_uint64(argument)
	return line
