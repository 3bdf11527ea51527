class_name Sheep
extends Node2D
## Carries out what its agent chooses.

var agent: NpcAgent = NpcAgent.new()
var doing: String = ""

var _field: Rect2


func _init(key: int, at: Vector2, field: Rect2) -> void:
	name = "Sheep %d" % key
	position = at
	_field = field
	agent.archetype = "Sheep"
	agent.key = key
	agent.chose.connect(_on_chose)
	add_child(agent)


func _physics_process(delta: float) -> void:
	if not agent.choices.has("main") or agent.world.is_paused():
		return
	var choice: Dictionary = agent.choices["main"]
	match choice["action"]:
		"walk":
			position = position.move_toward(choice["args"][0], 70.0 * delta)
			if position == choice["args"][0]:
				agent.finish(choice["ticket"])
		"run_from":
			position -= position.direction_to(choice["args"][0]) * 190.0 * delta
			position = position.clamp(_field.position, _field.end)


func _draw() -> void:
	draw_circle(Vector2.ZERO, 13.0, Color.MISTY_ROSE if doing == "run_from" else Color.WHITE)
	draw_circle(Vector2(12, 7 if doing == "graze" else -6), 6.0, Color.DIM_GRAY)
	draw_string(ThemeDB.fallback_font, Vector2(-40, 30), doing, HORIZONTAL_ALIGNMENT_CENTER, 80, 13)


func _on_chose(_entry: String, choice: Dictionary) -> void:
	doing = choice["action"]
	queue_redraw()
