# Reads lines of "program allocator microseconds KiB", and prints the tables of peers.sh.
!($1 in is_program) { is_program[$1]; programs[++program_count] = $1 }
!($2 in is_allocator) { is_allocator[$2]; allocators[++allocator_count] = $2 }
{
    if (!(($1, $2) in time) || $3 / 1000 < time[$1, $2])
        time[$1, $2] = $3 / 1000
    for (i = ++runs[$1, $2]; i > 1 && sorted[$1, $2, i - 1] > $4 + 0; i--)
        sorted[$1, $2, i] = sorted[$1, $2, i - 1]
    sorted[$1, $2, i] = $4 + 0
    peak[$1, $2] = sorted[$1, $2, int((runs[$1, $2] + 1) / 2)] / 1024
}

function title(allocator) {
    if (allocator == "mm")
        return "mm.c"
    if (allocator !~ /\/mmrun$/) {
        sub(/^(.*\/)?lib/, "", allocator)
        sub(/(_minimal)?\.so.*/, "", allocator)
    }
    return allocator
}

function row(label, figure, program, format,    a) {
    printf "| %s |", label
    for (a = 1; a <= allocator_count; a++)
        printf " " format " |", figure[program, allocators[a]]
    print ""
}

function table(heading, figure, format,    a, p, count, sum, mean) {
    printf "| %s |", heading
    for (a = 1; a <= allocator_count; a++)
        printf " %s |", title(allocators[a])
    printf "\n|---|"
    for (a = 1; a <= allocator_count; a++)
        printf "--:|"
    print ""
    for (p = 1; p <= program_count; p++) {
        if (programs[p] == threaded)
            continue
        row(programs[p], figure, programs[p], format)
        count++
        for (a = 1; a <= allocator_count; a++) {
            sum[a] += log(figure[programs[p], allocators[a]] / figure[programs[p], allocators[1]])
            mean["", allocators[a]] = exp(sum[a] / count)
        }
    }
    if (count > 0)
        row("**Geometric mean, against " title(allocators[1]) "**", mean, "", "**%.3f**")
    if (threaded in is_program)
        row(threaded " (not in the mean)", figure, threaded, format)
}

END {
    table("CPU time (ms)", time, "%.0f")
    print ""
    table("Peak resident size (MiB)", peak, "%.1f")
}
