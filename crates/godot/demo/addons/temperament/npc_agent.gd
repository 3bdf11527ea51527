class_name NpcAgent
extends Node
## One agent of the nearest [NpcWorld] above it, for as long as it is in the tree.

## There is something new to do, or nothing, if the choice's action is empty. After a load, it
## tells of the choice that goes on.
signal chose(entry: String, choice: Dictionary)
## A choice that the game didn't end is over.
signal ended(ticket: int)

@export var archetype: String = ""
## Fixes its dice, finds it in a save, and is its id in others' senses. 0 takes the next free one.
@export var key: int = 0
## Values that are there before its tanks start.
@export var traits: Dictionary = {}

var world: NpcWorld
## By entry, the latest decision, with its arguments as they are now.
var choices: Dictionary[String, Dictionary] = {}


func _enter_tree() -> void:
	var above: Node = get_parent()
	while above != null and not above is NpcWorld:
		above = above.get_parent()
	world = above as NpcWorld
	if world == null:
		push_error("%s has no NpcWorld above it" % get_path())
	elif not world.admit(self):
		world = null


func _exit_tree() -> void:
	if world != null:
		world.dismiss(self)
	world = null


func set_value(value_name: String, value: Variant) -> bool:
	return world != null and world.runtime.set_value(key, value_name, value)


func get_value(value_name: String) -> Variant:
	return null if world == null else world.runtime.get_value(key, value_name)


## Each item is a Dictionary of its "id" and any of its fields.
func see(sense: String, items: Array) -> bool:
	return world != null and world.runtime.see(key, sense, items)


func emit_event(event: String, amount: float = 100.0, source: Variant = null) -> bool:
	return world != null and world.runtime.emit(key, event, amount, source)


func finish(ticket: int) -> bool:
	return world != null and world.runtime.finish(key, ticket)


func fail(ticket: int) -> bool:
	return world != null and world.runtime.fail(key, ticket)


## Why it would choose what it would choose now.
func explain(entry: String = "") -> String:
	return "" if world == null else world.runtime.explain(key, entry)


## Has the inspector follow and show it.
func select() -> void:
	if world != null:
		world.runtime.select_agent(key)


## For [NpcWorld].
func take(entry: String, choice: Dictionary) -> void:
	var is_resumed: bool = not choices.has(entry) and choice["ticket"] != 0
	choices[entry] = choice
	for ticket: int in choice["ended"]:
		ended.emit(ticket)
	if choice["changed"] or is_resumed:
		chose.emit(entry, choice)
