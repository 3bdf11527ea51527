@tool
class_name NpcBehavior
extends Resource
## A root .npc file. Drag one from the file dock onto an [NpcWorld].

## Its built IR, in an exported game. Otherwise the file is read from the disk, and watched.
var built: String = ""
