# Sourced by the checks of the C API and of the C# wrapper, from the top of the repository.

# Installs Debian's PACKAGE unless COMMAND is there.
need() {
    command -v "$1" >/dev/null && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$2" >/dev/null
}

# Lists the library's functions that a file names. Those that make values are the header's own.
functions() {
    grep -o '\btmt_[a-z_]*(' "$1" | tr -d '(' | grep -vxE 'tmt_(number|bool|point|variant|item|nothing)' | sort -u
}

# Waits for the example that is running to print some words.
await() {
    for _ in $(seq 1200); do
        grep -qF -- "$1" "$scratch/den.log" && return
        sleep 0.1
    done
    cat "$scratch/den.log"
    echo "the example never printed: $1" >&2
    return 1
}

# Runs an example, given as a command, while its file is broken and then put right.
edit_while_running() {
    local file=$scratch/den.npc original=crates/capi/examples/den.npc
    cp "$original" "$file"
    : >"$scratch/den.log"
    # It stops when its input does, so a slow machine can't outlast it, nor it a failed check.
    {
        await "wolf 1: flee" >&2
        sed 's/when fear >/when feer >/' "$original" >"$file"
        await "error[unknown-name]" >&2
        sed 's/action flee,/action howl, flee,/; s/first { flee,/first { howl, flee,/' "$original" >"$file"
        await "wolf 1: howl" >&2
    } | "$@" "$file" >"$scratch/den.log"
}

# The tests have left two recordings of one decision.
replay_recordings() {
    for recording in whole last; do
        "$libraries/temperament" replay crates/capi/examples/den.npc "$scratch/$recording.jsonl" --agent 10 |
            grep -x "The one decision matches the recording."
    done
}

# Writes the bindings of tests/bindings to a file in the scratch folder.
bindings() {
    "$libraries/temperament" contract tests/bindings/awkward.npc -o "$scratch/awkward.json"
    "$libraries/temperament" bindings "$scratch/awkward.json" -o "$scratch/$1"
}

cargo build --locked
# shellcheck disable=SC2034 # The checks that source this use it.
libraries=$PWD/target/debug
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export TEMPERAMENT_GAMES=$scratch/games
