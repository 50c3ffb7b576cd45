#!/usr/bin/env bash
# stock_commands.sh CORPUS OUT [UPDATES]: the transfer recipe's steps, by hand.
# CORPUS is a folder with {train,dev,test}.{kk,tr}-en.* files.

set -euo pipefail
corpus=$1 out=$2 updates=${3:-2000}
plugin=(--user-dir "$(fairseq-ext user-dir)" --task multilingual_concat)

fairseq-ext prepare "$corpus" --pairs kk-en,tr-en --out "$out/data"

fairseq-train "$out/data" "${plugin[@]}" --arch lang_transformer_tiny --save-dir "$out/run" \
  --criterion fused_cross_entropy --optimizer muon --lr 8e-3 --clip-norm 1 \
  --lr-scheduler warmup_stable_decay --max-update "$updates" --max-tokens 2000 \
  --pair-weights 2,1 --finish-share 0.3 --no-epoch-checkpoints \
  --best-checkpoint-metric chrf --maximize-best-checkpoint-metric

fairseq-generate "$out/data" "${plugin[@]}" -s kk -t en --path "$out/run/checkpoint_best.pt"

fairseq-ext pack "$out/data" "$out/run/checkpoint_best.pt" --out "$out/model"

echo "Бала кітап алды." |
  fairseq-interactive "$out/model" "${plugin[@]}" -s kk -t en --path "$out/model/model.pt"

fairseq-ext translate "$out/model" -s kk -t en <"$out/data/raw/test.kk-en.kk" >"$out/test.en"
fairseq-ext score --ref "$out/data/raw/test.kk-en.en" "$out/test.en"
