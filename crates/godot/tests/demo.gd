extends SceneTree
## Plays the demo: a scare, a save, the crowd calls and, unless it is exported, real edits.

var failures: int = 0
var pasture: Node2D
var flock: NpcWorld


func _initialize() -> void:
	await process_frame
	pasture = (load("res://pasture.tscn") as PackedScene).instantiate()
	pasture.set_physics_process(false)
	root.add_child(pasture)
	flock = pasture.get("flock")
	await until(func() -> bool: return count("graze") > 1, "some graze")
	var first: Sheep = pasture.get("sheep")[0]
	pasture.set_physics_process(false)
	pasture.set("dog", first.position + Vector2(20, 0))
	await until(func() -> bool: return first.doing == "run_from", "a sheep runs from the dog")
	expect(first.agent.explain().contains("Sheep chooses run_from"), "it says why")
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	if arguments.has("--screenshot"):
		await create_timer(0.4).timeout
		pasture.queue_redraw()
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(arguments[-1])
	saves(first)
	crowds()
	expect(flock.behavior.built.is_empty() != arguments.has("--exported"), "an export is built")
	if not arguments.has("--exported"):
		await edits()
	print("the demo passed" if failures == 0 else "the demo failed")
	quit(failures)


func expect(holds: bool, what: String) -> void:
	if not holds:
		failures += 1
		print("FAILED: ", what)


func until(holds: Callable, what: String) -> void:
	var deadline: int = Time.get_ticks_msec() + 60_000
	while not holds.call() and Time.get_ticks_msec() < deadline:
		await process_frame
	expect(holds.call(), what)


func count(action: String) -> int:
	return pasture.get("sheep").filter(func(it: Sheep) -> bool: return it.doing == action).size()


func saves(one: Sheep) -> void:
	one.agent.set_value("fear", 80)
	var saved: String = flock.save()
	one.agent.set_value("fear", 0)
	one.doing = ""
	expect(flock.load_save(saved) and one.agent.get_value("fear") == 80, "a load restores a tank")
	flock.tick(0.0)
	expect(one.doing == "run_from", "a load tells of the choice that goes on")
	expect(not flock.load_save("("), "a damaged save is refused")
	expect(flock.runtime.last_error.contains("cut short"), "it says why")


func crowds() -> void:
	var runtime: NpcRuntime = flock.runtime
	var saved: String = flock.save()
	var counts: PackedInt32Array = []
	var fears: PackedFloat32Array = []
	counts.resize(13)
	fears.resize(13)
	expect(runtime.spawn("Sheep", 50, {"nerve": 30, "hunger": 90}), "a spawn with no node")
	counts[runtime.index_of(50)] = 2
	fears[runtime.index_of(50)] = 10.0
	var spots: PackedVector2Array = [Vector2(5, 0), Vector2(2, 0)]
	expect(runtime.see_all("tufts", counts, [7, 8], {"position": spots}), "see_all")
	expect(runtime.set_column("fear", fears) and runtime.get_value(50, "fear") == 10, "set_column")
	var last: Dictionary = runtime.decide_all("", true)[-1]
	expect(last["key"] == 50 and last["args"] == [Vector2(2, 0)], "it walks to the nearer tuft")
	expect(runtime.claims("tufts", 8, "") == PackedInt64Array([50]), "and claims it")
	expect(not runtime.set_column("fear", [1.0]), "a short column is refused")
	flock.load_save(saved)


func edits() -> void:
	var original: String = FileAccess.get_file_as_string("res://sheep.npc")
	var news: Label = pasture.get("news")
	for edit: Array in [
		["when fear >", "when feer >", "error[unknown-name]"],
		["tufts", "grass", "the game uses the sense `tufts`, which is gone"],
		["{ flee, eat, rest }", "{ rest, flee, eat }", "reloaded"],
	]:
		var file: FileAccess = FileAccess.open("res://sheep.npc", FileAccess.WRITE)
		file.store_string(original.replace(edit[0], edit[1]))
		file.close()
		await until(func() -> bool: return news.text.contains(edit[2]), edit[2])
	await until(func() -> bool: return count("rest") == 12, "the edit changes what they do")
