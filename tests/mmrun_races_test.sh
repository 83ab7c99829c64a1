# Correct programs that fork or exit while other threads are busy.
# `make stress-mmrun` raises REPEATS.
. tests/programs/lib.sh
export SAVE_NO_COVERAGE=1

# never_hangs SCENARIO [OPTION...]. The time limit only turns a hang into a failure.
never_hangs() {
    library handlers
    cp "$library" "$tmp/plugin.so"
    compile races races.c "$library"
    scenario=$1
    shift
    for _ in $(seq "${REPEATS:-10}"); do
        exits 0 timeout -s KILL 60 env PATH=/nowhere "$MMRUN" "$@" -- \
            "$program" "$scenario" "$tmp/plugin.so"
        [ "$*" != --leaks ] || has err 'still held by the runtime'
    done
}
for scenario in fork_during_stdio fork_with_locking_handler fork_during_popen \
    fork_during_registration fork_during_deepbind_registration exit_in_handler exit_during_stdio; do
    check never_hangs $scenario
    check never_hangs $scenario --plain
done
for scenario in exit_in_handler exit_during_dlopen exit_during_stdio exit_during_read; do
    check never_hangs $scenario --leaks
done

exits_with_message() {
    compile races races.c
    exits 0 timeout -s KILL 60 "$MMRUN" --leaks -- "$program" "$1"
    has err "$2"
}
check exits_with_message exit_while_lock_is_held "another thread held the allocator's lock"
check exits_with_message exit_with_corrupt_streams "the runtime's cleanup .* did not finish"
