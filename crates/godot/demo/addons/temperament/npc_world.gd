class_name NpcWorld
extends Node
## Runs one program for every [NpcAgent] below it, and follows the edits to its files.

## Just before the agents decide: the time to tell them what they perceive.
signal sensing
## An edit is live. The report says what it changed.
signal reloaded(report: String)
## An edit has errors, and the last good program is still running.
signal reload_failed(errors: String)

## Leaves the small keys to the game.
const FIRST_FREE_KEY: int = 1 << 32

@export var behavior: NpcBehavior
## What `temperament contract` wrote. An edit that would break the game is then refused.
@export_file("*.json") var contract: String = ""
## Makes all of the dice.
@export var dice_seed: int = 0
## Whether a point comes back as a Vector3, and not a Vector2.
@export var is_3d: bool = false
## Whether to [method tick] in each physics frame. A game of turns does that itself.
@export var ticks_by_itself: bool = true
## Lets `temperament inspect` attach, in a game that isn't exported.
@export var inspect: bool = false

## Every call, by key: for crowds that have no nodes, world values and claims.
var runtime: NpcRuntime = NpcRuntime.new()

var _is_open: bool = false
var _entries: PackedStringArray = []
var _agents: Dictionary[int, NpcAgent] = {}
var _next_key: int = FIRST_FREE_KEY
var _faults: Dictionary[String, bool] = {}


# Before its agents enter.
func _enter_tree() -> void:
	if _is_open:
		return
	if behavior == null:
		push_error("%s has no behavior" % get_path())
		return
	if not contract.is_empty() and not FileAccess.file_exists(contract):
		push_error("%s has no contract at %s" % [get_path(), contract])
		return
	var terms: String = "" if contract.is_empty() else FileAccess.get_file_as_string(contract)
	runtime.is_3d = is_3d
	if behavior.built.is_empty():
		var file: String = ProjectSettings.globalize_path(behavior.resource_path)
		_is_open = runtime.open_file(file, dice_seed, terms)
		if _is_open and inspect:
			runtime.inspect(false)
	else:
		_is_open = runtime.open_built(behavior.built, dice_seed, terms)
	if _is_open:
		_entries = runtime.entries()


func _process(_delta: float) -> void:
	_announce(runtime.apply())


func _physics_process(delta: float) -> void:
	if ticks_by_itself and not is_paused():
		tick(delta)


## Lets time pass, and decides every entry for every agent that has a node.
func tick(seconds: float) -> void:
	if not _is_open:
		return
	sensing.emit()
	runtime.advance(seconds)
	for entry: String in _entries:
		for choice: Dictionary in runtime.decide_some(_agents.keys(), entry, false):
			var key: int = choice["key"]
			# An earlier signal may have freed it.
			if _agents.has(key):
				_agents[key].take(entry, choice)
	for fault: String in runtime.take_faults():
		if not _faults.has(fault):
			_faults[fault] = true
			push_warning(fault)


## Reads the files now, and doesn't wait for the watcher.
func reload() -> void:
	_announce(runtime.reload())


## Whether the inspector wants the game to stand still.
func is_paused() -> bool:
	return runtime.is_paused()


func save() -> String:
	return runtime.save()


## Each node carries on as the saved agent with its key, or else starts afresh.
func load_save(text: String) -> bool:
	if not runtime.load(text):
		return false
	for agent: NpcAgent in _agents.values():
		_resume(agent)
	return true


## For [NpcAgent].
func admit(agent: NpcAgent) -> bool:
	if not _is_open:
		return false
	if agent.key == 0:
		while runtime.has_agent(_next_key):
			_next_key += 1
		agent.key = _next_key
		_next_key += 1
	if _agents.has(agent.key):
		push_error("%s has the key of %s" % [agent.get_path(), _agents[agent.key].get_path()])
		return false
	_agents[agent.key] = agent
	_resume(agent)
	return true


## For [NpcAgent].
func dismiss(agent: NpcAgent) -> void:
	_agents.erase(agent.key)
	if runtime.has_agent(agent.key):
		runtime.despawn(agent.key)


func _resume(agent: NpcAgent) -> void:
	agent.choices.clear()
	if runtime.has_agent(agent.key) or runtime.spawn(agent.archetype, agent.key, agent.traits):
		runtime.name_agent(agent.key, agent.get_parent().name)
	else:
		_agents.erase(agent.key)


func _announce(report: Dictionary) -> void:
	if report.is_empty():
		return
	var text: String = report["text"]
	if not report["loaded"]:
		push_error(text)
		reload_failed.emit(text)
		return
	print(text)
	_faults.clear()
	# One that the edit removed stays, to report the choices that it ended.
	for entry: String in runtime.entries():
		if not _entries.has(entry):
			_entries.append(entry)
	reloaded.emit(text)
