extends Node2D
## Tells the sheep where things are. What they make of it is all in sheep.npc.

const FIELD: Rect2 = Rect2(30, 70, 900, 440)

var tufts: Array[Dictionary] = []
var sheep: Array[Sheep] = []
var dog: Vector2 = Vector2(60, 480)

@onready var flock: NpcWorld = $Flock
@onready var news: Label = $News


func _ready() -> void:
	seed(3)
	for id: int in 14:
		tufts.append({"id": 100 + id, "position": _anywhere()})
	for id: int in 12:
		var one: Sheep = Sheep.new(id + 1, _anywhere(), FIELD)
		flock.add_child(one)
		one.agent.see("tufts", tufts)
		sheep.append(one)
	flock.sensing.connect(_sense)
	flock.reloaded.connect(news.set_text)
	flock.reload_failed.connect(news.set_text)


func _physics_process(delta: float) -> void:
	if not flock.is_paused():
		dog = dog.move_toward(get_global_mouse_position(), 260.0 * delta)
	queue_redraw()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed():
		for one: Sheep in sheep:
			if one.position.distance_to(get_global_mouse_position()) < 30.0:
				one.agent.select()
				news.text = one.agent.explain()


func _draw() -> void:
	for tuft: Dictionary in tufts:
		var at: Vector2 = tuft["position"]
		for lean: float in [-8.0, 0.0, 8.0]:
			draw_line(at + Vector2(lean / 3, 8), at + Vector2(lean, -10), Color.GREEN_YELLOW, 3.0)
	draw_circle(dog, 11.0, Color.SADDLE_BROWN)
	draw_circle(dog + Vector2(10, -7), 6.0, Color.SADDLE_BROWN)


func _sense() -> void:
	flock.runtime.set_world("dog", dog)
	for one: Sheep in sheep:
		var others: Array[Dictionary] = []
		for other: Sheep in sheep:
			if other != one:
				others.append({"id": other.agent.key, "position": other.position})
		one.agent.set_value("position", one.position)
		one.agent.see("flock", others)


func _anywhere() -> Vector2:
	return FIELD.position + FIELD.size * Vector2(randf(), randf())
