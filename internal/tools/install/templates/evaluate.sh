ocena() { [[.Ocena]] "$@"; }
reports="$OCENA_WORK/reports"
baseline="$OCENA_WORK/baseline/baseline.jsonl"
mkdir -p "$reports" "$OCENA_WORK/next"
set --[[if .Args]] [[sh .Args]][[end]] --notify="$ON_DEFAULT_BRANCH" --junit "$reports/junit.xml" --html "$reports/report.html"
accepted=
if grep -qs '"ocena_baseline"' [[.Accepted]]; then
  note="The baseline is the accepted one. To change it, run ocena accept and commit evals/baseline.jsonl."
  accepted=accepted
elif [ "${OCENA_ACCEPT:-}" = true ]; then
  note="This run was accepted by hand, so its failed cases do not count against it."
  set -- "$@" --min-pass-rate 0
elif [ -f "$baseline" ]; then
  note="The baseline is the default branch's last good run."
  set -- "$@" --baseline "$baseline"
else
  note="There is no baseline yet, so the plain gate applies. The default branch's first good run becomes the baseline."
fi
code=0
ocena run "$@" --json >"$reports/run.json" || code=$?
if [ "${OCENA_ACCEPT:-}" = true ] && [ "$code" = 0 ] && ! grep -q '^    "errors": 0,' "$reports/run.json"; then
  code=3 note="This run cannot be accepted, as some trials could not be measured."
fi
# By its id, since in a shared database the latest run may be another job's.
run=$(sed -n 's/^  "run_id": "\(.*\)",$/\1/p' "$reports/run.json")
{
  printf 'ocena ended with exit code %s. %s\n\n' "$code" "$note"
  if [ -n "$run" ]; then
    ocena show "$run" | sed 's/^/    /' || true
    echo
    if [ -n "$accepted" ] || [ -f "$baseline" ]; then ocena diff "${accepted:-$baseline}" "$run" --format markdown || true; fi
  fi
} >"$reports/summary.md"
cat "$reports/summary.md"
if [ "$code" = 0 ] && [ "$ON_DEFAULT_BRANCH" = true ]; then
  ocena export "$run" -o "$OCENA_WORK/next/baseline.jsonl"
fi
exit "$code"
