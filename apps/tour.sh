#!/bin/bash
# tour.sh BUILD RANKS: what `./dev demo` shows. Each stop is checked, and a failed one ends the tour.
set -euo pipefail
export LC_ALL=C
build=$1 ranks=$2
tern=$build/bin/tern pic=$build/bin/pic out=$build/demo job=tour-$$
particles=(--grid 1000 --particles 1000000 --k 1 --m 2 --tiles 32x4 --dist geometric:0.99)
long_run=(--steps 4000 "${particles[@]}")
limit=70

die() {
    echo "tour: $*" >&2
    exit 1
}

closing_lines() {
    grep -qx 'verified: yes' <<<"$1" || die "pic did not verify its result:"$'\n'"$1"
    grep -E '^(imbalance|verified|checksum|seconds): ' <<<"$1" | sed 's/^/  /'
}

# run_pic RANKS ARGUMENT...: as an ordinary MPI program.
run_pic() {
    local launcher output
    launcher=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$build/CMakeCache.txt")
    # Open MPI would refuse root, and ranks that outnumber physical cores. Tern does the binding.
    output=$(OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 \
        OMPI_MCA_btl=self,vader OMPI_MCA_rmaps_base_oversubscribe=1 \
        PRTE_MCA_rmaps_default_mapping_policy=slot:oversubscribe \
        OMPI_MCA_hwloc_base_binding_policy=none "$launcher" -n "$1" "$pic" "${@:2}") ||
        die "pic failed${output:+, after printing:$'\n'$output}"
    closing_lines "$output"
}

value_of() {
    sed -n "s/^  $1: //p" <<<"$2"
}

same_checksum() {
    [[ $(value_of checksum "$1") == "$(value_of checksum "$2")" ]] || die "the checksums differ"
}

balancing() {
    local plain balanced
    printf '\n1. Balancing\n\npic --steps 400 %s\nranks: %s\n' "${particles[*]}" "$ranks"
    printf '\nWithout balancing (--tern-lb=none)\n'
    plain=$(run_pic "$ranks" --steps 400 "${particles[@]}" --tern-lb=none)
    printf '%s\n\nWith balancing (default flags)\n' "$plain"
    balanced=$(run_pic "$ranks" --steps 400 "${particles[@]}")
    printf '%s\n\n' "$balanced"
    same_checksum "$plain" "$balanced"
    awk -v a="$(value_of seconds "$plain")" -v b="$(value_of seconds "$balanced")" \
        'BEGIN { printf "speed-up: %.2f\n", a / b }'
}

# field NAME: its first value in the job's status, or nothing.
field() {
    { "$tern" status "$job" --json 2>/dev/null || true; } |
        { grep -oE "\"$1\": [^,}]*" || true; } | sed -n '1s/.* //p'
}

# await NAME TEST: until the field's value passes a test in awk, such as '> 0'.
await() {
    until awk -v value="$(field "$1")" "BEGIN { exit !(value != \"\" && value $2) }"; do
        kill -0 "$supervisor" 2>/dev/null || die "the job ended before its $1 was $2"
        sleep 0.05
    done
}

milliseconds() {
    awk -v seconds="$(field "$1")" 'BEGIN { printf "%.0f ms", 1000 * seconds }'
}

killing() {
    local victim
    printf '\n2. A killed rank\n\n'
    await step '> 300'
    await checkpoints '> 0'
    await standby_ready '== "true"'
    victim=$("$tern" status "$job" | awk '$1 == "1" { print $2 }')
    echo "  kill -9 $victim, at step $(field step)"
    kill -KILL "$victim"
    await recoveries '== 1'
    echo "  running again after $(milliseconds last_recovery_seconds)"
}

resizing() {
    local size
    printf '\n3. A shrink and an expand\n\n'
    for size in 1 2; do
        "$tern" resize "$job" "$size" >/dev/null
        await size "== $size"
        echo "  tern resize $job $size: stopped for $(milliseconds last_resize_seconds), at step $(field step)"
    done
}

heating() {
    printf '\n4. A hot chip (simulated)\n\n'
    await celsius "> $limit - 5"
    await hertz '< 2.5e9'
    awk -v celsius="$(field celsius)" -v hertz="$(field hertz)" \
        'BEGIN { printf "  rank 0 is at %.1f C, and down from 3 to %.1f GHz\n", celsius, hertz / 1e9 }'
}

check_heat() {
    local hottest
    hottest=$(grep -oE '"max_temp_c": ?[0-9.]+' "$out/report.json" | sed 's/.*[: ]//' | sort -n | tail -n 1)
    awk -v t="$hottest" -v limit="$limit" 'BEGIN { printf "  the hottest that it got was %.1f C\n", t
                                                   exit !(t != "" && t <= limit + 1) }' ||
        die "the chip passed its limit of $limit C"
}

eventful_run() {
    local calm eventful
    printf '\nThe rest happens to one job, under tern run with --tern-platform=sim --tern-max-temp=%s.\n' "$limit"
    printf 'First the same %s steps, undisturbed\n' "${long_run[1]}"
    calm=$(run_pic 2 "${long_run[@]}")
    echo "$calm"
    "$tern" run -n 2 --job "$job" "$pic" "${long_run[@]}" --tern-checkpoint=0.5 --tern-platform=sim \
        --tern-max-temp="$limit" --tern-report="$out/report.json" >"$out/output" 2>"$out/errors" &
    supervisor=$!
    trap 'kill "$supervisor" 2>/dev/null; cat "$out/errors" >&2' EXIT
    killing
    resizing
    heating
    wait "$supervisor" || die "the job failed"
    trap - EXIT
    check_heat
    eventful=$(closing_lines "$(<"$out/output")")
    printf '\nAfter all that\n%s\n' "$eventful"
    same_checksum "$calm" "$eventful"
}

rm -rf "$out"
mkdir "$out"
balancing
eventful_run
"$tern" report "$out/report.json" -o "$out/report.html" >/dev/null
printf '\nThe same checksum. What Tern did, and when:\n%s\n' "$out/report.html"
