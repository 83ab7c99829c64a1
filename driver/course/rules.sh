#!/bin/sh
# usage: rules.sh OBJECT SOURCE GLOBALS
# Prints a line for each rule violation in an unoptimised object file with debug information.
# GLOBALS says which globals the course allows: "scalars", "any", or a number of writable bytes.
set -e
object=$1
export LC_ALL=C source="$2"
entries=$(readelf --debug-dump=info "$object" 2>/dev/null)
# Without --target, nm first loads every linker plugin, which can take ten times as long as its work.
symbols=$(nm --target=default --line-numbers "$object" 2>/dev/null)

# Reports global and static arrays, structs and unions, looking through typedefs and qualifiers.
aggregates() {
    printf '%s\n' "$entries" | awk '
        /^ *<[0-9]+><[0-9a-f]+>:/ {
            split($1, part, /[<>]/)
            entry = order[++count] = "<0x" part[4] ">"
            tag[entry] = $NF
        }
        { sub(/^ *<[0-9a-f]+>/, ""); sub(/:/, " ") }
        $1 == "DW_AT_name" { name[entry] = $NF }
        $1 == "DW_AT_decl_line" { line[entry] = $NF }
        $1 == "DW_AT_type" { type[entry] = $NF }
        $1 == "DW_AT_specification" { declaration[entry] = $NF }
        $1 == "DW_AT_artificial" { artificial[entry] = 1 }
        $1 == "DW_AT_location" && /DW_OP_addr|_tls_address/ { fixed[entry] = 1 }
        $1 == "DW_AT_external" { external[entry] = 1 }
        END {
            for (i = 1; i <= count; i++) {
                entry = order[i]
                declared = entry in declaration ? declaration[entry] : entry
                if (!(entry in fixed) || entry in artificial || !(declared in name))
                    continue
                if (name[declared] == "team" && declared in external)
                    continue
                t = type[declared]
                while (tag[t] ~ /typedef|const|volatile|atomic/)
                    t = type[t]
                kind = tag[t] ~ /array/ ? "array" : tag[t] ~ /structure/ ? "struct" : \
                       tag[t] ~ /union/ ? "union" : ""
                if (kind != "")
                    printf "%s:%s: %s is a global or static %s\n", ENVIRON["source"],
                        line[entry in line ? entry : declared], name[declared], kind
            }
        }'
}

# Reports calls that manage memory. Also reports compound literals outside functions, which
# aggregates() misses because they have a symbol but no debug information.
forbidden() {
    printf '%s\n' "$symbols" | awk '
        BEGIN {
            calls = "^_*(libc_)?(malloc|calloc|realloc|reallocarray|c?free|free_(aligned_)?sized|" \
                "p?valloc|aligned_alloc|(posix_)?memalign|malloc_[a-z_]*|mallopt|s?brk|" \
                "mmap(64)?|munmap|mremap|mprotect|madvise|shm(get|at|dt|_open)|syscall|" \
                "strn?dup|wcsdup|v?asprintf|open_memstream|mem_init_at|mem_observe)$"
        }
        { place = ENVIRON["source"] (match($0, /:[0-9]+$/) ? substr($0, RSTART) : "") }
        $1 ~ /^[Uw]$/ && $2 ~ calls { print place ": " $2 " is a function that the lab forbids" }
        $3 ~ /^(__compound_literal|\.compoundliteral)/ {
            print place ": a compound literal outside a function counts as a global array or struct"
        }'
}

writable_bytes() {
    nm -P -t d "$object" | awk -v most="$1" '
        $2 ~ /^[BbCDdGgSs]$/ && $1 != "team" { bytes += $4 }
        END {
            if (bytes > most)
                printf "%s: %d bytes of writable global data are over the limit of %d\n",
                    ENVIRON["source"], bytes, most
        }'
}

case $3 in
scalars) aggregates ;;
any) ;;
*) writable_bytes "$3" ;;
esac
forbidden
