name: Nightly benchmarks

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this build the reference for every case
        type: boolean
        default: false

permissions:
  contents: read

# Each run goes on from the history of the one before.
concurrency: nightly-benchmarks

jobs:
  benchmark:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # ThreadSanitizer turns address randomisation off, which Docker's default filter forbids.
      options: --security-opt seccomp=unconfined
    timeout-minutes: 180
    env:
      HISTORY: /var/lib/benchmark-history
    steps:
      - name: Install what the actions need
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends ca-certificates git zstd
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4

      - name: Fetch the history
        uses: actions/cache/restore@v4
        with:
          path: ${{ env.HISTORY }}
          key: benchmark-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: benchmark-history-

      - name: Run the benchmarks
        run: scripts/benchmark --nightly --history "$HISTORY" ${{ inputs.accept && '--accept' || '' }}

      - name: Keep the history, also after a regression
        if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: ${{ env.HISTORY }}
          key: benchmark-history-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Publish the trends and a copy of the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: benchmark-history-${{ github.run_attempt }}
          path: |
            ${{ env.HISTORY }}/trends.html
            ${{ env.HISTORY }}/nights
