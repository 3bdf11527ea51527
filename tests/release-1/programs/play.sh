# Builds and runs the C and C# games. Sourced after the C API's harness, which builds the library.
# shellcheck disable=SC2154 # The harness sets `libraries` and `scratch`.

programs=$PWD/tests/release-1/programs
cp "$programs/wolf.npc" "$scratch"

# play_c FOLDER: with the header in that folder.
play_c() {
    gcc -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -fanalyzer -I "$1" \
        "$programs/wolf.c" -L "$libraries" -ltemperament_capi -o "$scratch/wolf" &&
        (cd "$scratch" && LD_LIBRARY_PATH=$libraries ./wolf)
}

# play_csharp FOLDER: with the wrapper in that folder.
play_csharp() {
    mcs -langversion:7 -warn:4 -warnaserror "$programs/Wolf.cs" "$1"/*.cs "-out:$scratch/wolf.exe" &&
        (cd "$scratch" && LD_LIBRARY_PATH=$libraries mono wolf.exe)
}
