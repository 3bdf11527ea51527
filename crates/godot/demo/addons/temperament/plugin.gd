@tool
extends EditorPlugin

var _exporter: Exporter = Exporter.new()


func _enter_tree() -> void:
	add_export_plugin(_exporter)


func _exit_tree() -> void:
	remove_export_plugin(_exporter)


## Puts each .npc file's built IR in its place, with all that it imports and its sheets inside.
class Exporter:
	extends EditorExportPlugin

	func _get_name() -> String:
		return "Temperament"

	func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
		if path.get_extension() != "npc":
			return
		var runtime: NpcRuntime = NpcRuntime.new()
		var built: String = runtime.build(ProjectSettings.globalize_path(path))
		skip()
		if built.is_empty():
			var error: int = EditorExportPlatform.EXPORT_MESSAGE_ERROR
			get_export_platform().add_message(error, "Temperament", runtime.last_error)
		else:
			add_file(path, built.to_utf8_buffer(), false)
