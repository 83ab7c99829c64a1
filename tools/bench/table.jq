# From the driver's JSON for our allocator and for the baseline, a Markdown table.
def fixed($places): pow(10; $places) as $unit | (. * $unit | round) as $n
    | "\($n / $unit | floor).\($n % $unit + $unit | tostring[1:])";
def percent: . * 100 | fixed(1) + "%";
def short: if . == "libc" then . else sub("^lib"; "") | sub("(_minimal)?\\.so.*"; "") end;
def row: "| " + join(" | ") + " |";

.[0] as $ours | .[1] as $base
| ($base.allocator | sub(".*/"; "") | rtrimstr(".c")) as $baseline
| [[$ours.traces, $base.traces] | transpose[] | .[0].requests as $requests | {
    name: (.[0].name | gsub("\\|"; "\\|")),
    utils: map(.util),
    speeds: ([.[].seconds, .[0].others[].seconds] | map($requests / . / 1e6))
}] as $rows
| ($rows | map(.speeds) | transpose | map(map(log) | add / length | exp)) as $means
| (["Trace", "mm util", "\($baseline) util", "mm", $baseline, ($ours.traces[0].others[].name | short)] | row),
  "|---|---:|---:|" + "---:|" * ($means | length),
  ($rows[] | [.name, (.utils[] | percent), (.speeds[] | fixed(1))] | row),
  (["Mean (geometric for speed)", ($ours.util, $base.util | percent), ($means[] | fixed(1))] | row),
  (["mm's speed over each", "", "", ($means[] | $means[0] / . | fixed(2))] | row)
