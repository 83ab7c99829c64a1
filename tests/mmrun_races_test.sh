# Sound programs that fork or end while other threads are busy. `make stress-mmrun` raises REPEATS.
. tests/programs/lib.sh
export SAVE_NO_COVERAGE=1

# always_ends SCENARIO [OPTION...]. The time limit only turns a hang into a failure.
always_ends() {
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
for scenario in fork_beside_stdio fork_beside_handler fork_beside_popen fork_beside_registration \
    fork_beside_deepbind_registration quit_in_handler exit_beside_stdio; do
    check always_ends $scenario
    check always_ends $scenario --plain
done
for scenario in quit_in_handler quit_beside_the_loader exit_beside_stdio exit_beside_a_reader; do
    check always_ends $scenario --leaks
done

ends_and_says() {
    compile races races.c
    exits 0 timeout -s KILL 60 "$MMRUN" --leaks -- "$program" "$1"
    has err "$2"
}
check ends_and_says quit_beside_a_parked_thread "another thread held the allocator's lock"
check ends_and_says quit_with_broken_streams "the runtime's cleanup .* did not finish"
