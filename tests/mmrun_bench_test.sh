# The benchmark of whole programs. Nothing here depends on how long a run takes.
. tests/programs/lib.sh

tables_hold_the_right_figures() {
    cat >"$tmp/runs" <<-END
	one glibc 9000 1024
	one glibc 1000 9216
	one glibc 5000 2048
	one /usr/lib/libtcmalloc_minimal.so.4 2000 1024
	two glibc 1000 1024
	two /usr/lib/libtcmalloc_minimal.so.4 8000 2048
	many glibc 1000 1024
	many /usr/lib/libtcmalloc_minimal.so.4 99000 1024
	END
    exits 0 awk -v threaded=many -f tools/mmrun/bench/tables.awk "$tmp/runs"
    has out '^\| CPU time \(ms\) \| glibc \| tcmalloc \|$'
    has out '^\| one \| 1 \| 2 \|$'
    has out '^\| one \| 2.0 \| 1.0 \|$'
    has out 'mean, against glibc.* \| \*\*1.000\*\* \| \*\*4.000\*\* \|$'
    has out 'mean, against glibc.* \| \*\*1.000\*\* \| \*\*1.000\*\* \|$'
    has out '^\| many \(not in the mean\) \| 1 \| 99 \|$'
}
check tables_hold_the_right_figures

runs_what_is_picked() {
    needs_system_word_size
    needs sqlite3 /usr/bin/time
    export SAVE_NO_COVERAGE=1
    exits 0 tools/mmrun/bench/peers.sh "$MMRUN" 1 sqlite3 'mm libnone.so'
    counts out '^\| sqlite3 \| [1-9][0-9.]* \|$' 2
    has err 'leaving out libnone.so'
    exits 1 tools/mmrun/bench/peers.sh "$MMRUN" 1 nothing mm
    has err 'no program nothing; there are: perl'
}
check runs_what_is_picked
