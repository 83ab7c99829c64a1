# The console examples in the docs show what the driver really prints.
. tests/operands.sh

# Numbers depend on the machine, so each is replaced by 0 before lines are compared.
without_numbers() { sed -E 's/0x[0-9a-f]+/0/g; s/[0-9][0-9.]*/0/g; s/ +/ /g; s/^ //'; }

# examples_are_real PAGE: runs the page's sed and mdriver examples. Each line of sample output must
# match a line that they print. In a sample, "..." stands for anything.
examples_are_real() {
    [ "$CC$BITS$SANITIZE" = cc ] || skip 'the examples are from the default build'
    needs addr2line
    cp "$mdriver" .
    ln -s "$project/traces" "$project/examples" "$project/mm.c" .
    sed -n '/^```console$/,/^```$/p' "$project/$1" | grep -v '^```' >examples.txt
    sed -n 's/^\$ \(make && \)*\(sed .*\|\.\/mdriver .*\)/\2/p' examples.txt >commands
    sh commands 2>&1 | without_numbers >printed
    grep -v '^\$ \|^\.\.\.$\|^$' examples.txt | without_numbers >samples
    [ "$(wc -l <samples)" -ge 10 ]
    while IFS= read -r line; do
        grep -qF -- "${line%%...*}" printed || fail "$1 has a line that the driver does not print: $line"
    done <samples
}

in_new_folder examples_are_real README.md
in_new_folder examples_are_real docs/debugging.md
in_new_folder examples_are_real docs/why.md
