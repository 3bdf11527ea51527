@tool
class_name NpcLoader
extends ResourceFormatLoader
## Makes each .npc file an [NpcBehavior].


func _get_recognized_extensions() -> PackedStringArray:
	return PackedStringArray(["npc"])


func _handles_type(type: StringName) -> bool:
	return type == &"Resource"


func _get_resource_type(path: String) -> String:
	return "Resource" if path.get_extension() == "npc" else ""


func _get_resource_script_class(path: String) -> String:
	return "NpcBehavior" if path.get_extension() == "npc" else ""


func _load(path: String, _original_path: String, _use_sub_threads: bool, _cache: int) -> Variant:
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes(path)
	if FileAccess.get_open_error() != OK:
		return FileAccess.get_open_error()
	var behavior: NpcBehavior = NpcBehavior.new()
	# No source begins with a bracket.
	if bytes.slice(0, 1) == "(".to_ascii_buffer():
		behavior.built = bytes.get_string_from_utf8()
	return behavior
