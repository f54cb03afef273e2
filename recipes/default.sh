#!/usr/bin/env bash
# Trains the default model into runs/default. DATA is a folder with clones of the data sets in docs/training.md,
# and the three .wad files of Freedoom 0.12.1, as Debian's freedoom and freedm packages have them.
set -euo pipefail
DATA=${1:?usage: recipes/default.sh DATA}
RECIPES=$(dirname "$0")
CONFIG=$RECIPES/default.toml
export OMP_NUM_THREADS=1
export MALLOC_TRIM_THRESHOLD_=2000000000 MALLOC_MMAP_THRESHOLD_=2000000000  # glibc keeps the memory of each step

score2lead prepare "$DATA/POP909-Dataset" "$DATA/POP909-CL-Dataset" -o corpora/pop --no-recognise
score2lead prepare "$DATA/When-in-Rome" -o corpora/analyses --no-recognise
score2lead prepare "$DATA/OpenEWLD" -o corpora/sheets --no-recognise
score2lead arrange corpora/{pop,sheets,analyses} -o corpora/band --copies 6

# These sets have no chord labels, so a quickly trained recogniser supplies their chord tokens.
score2lead train-chords corpora/pop corpora/analyses -o runs/draft --steps 600
score2lead prepare "$DATA/openhymnal" -o corpora/hymns --model runs/draft
score2lead prepare "$DATA/Hauptstimme" -o corpora/orchestra --model runs/draft
score2lead prepare "$DATA/Lieder" -o corpora/songs --model runs/draft

score2lead train-chords corpora/{pop,band,sheets,analyses,songs,hymns} -o runs/full --config "$CONFIG"
score2lead train-chords corpora/{pop,band,sheets,analyses,songs,hymns} -o runs/pruned --from runs/full \
    --config "$RECIPES/pruned.toml"
score2lead train-chords corpora/{pop,band,sheets,analyses,songs,hymns} -o runs/downbeats --from runs/pruned \
    --config "$RECIPES/downbeats.toml"
score2lead arrange corpora/{pop,sheets,analyses} -o corpora/band2 --copies 4 --seed 2
score2lead train-chords corpora/{pop,band2,sheets,analyses,songs,hymns} -o runs/default --from runs/downbeats \
    --config "$RECIPES/downbeats.toml" --steps 6500 --learning-rate 2e-3 --seed 4
score2lead pretrain-encoder corpora/{pop,band,sheets,songs,orchestra,hymns} -o runs/first --config "$CONFIG"
# The scorer and the beat network go on with bands that they have not met.
score2lead arrange corpora/{pop,sheets,analyses} -o corpora/band1 --copies 3 --seed 1
score2lead pretrain-encoder corpora/{pop,band1,sheets,songs,orchestra,hymns} -o runs/teacher --config "$CONFIG" \
    --from runs/first --steps 6000 --learning-rate 1.5e-3 --seed 1
score2lead train-reviser corpora/{pop,band1,songs,orchestra,hymns} -o runs/teacher --config "$CONFIG"
python "$RECIPES/freedoom.py" freedoom "$DATA"/free{dm,doom1,doom2}.wad
score2lead prepare freedoom -o corpora/guessed --guess-melody --model runs/teacher
score2lead pretrain-encoder corpora/{pop,band2,guessed,sheets,songs,orchestra,hymns} -o runs/default \
    --from runs/teacher --config "$RECIPES/guessed.toml"
score2lead train-reviser corpora/{pop,band1,songs,orchestra,hymns} -o runs/default --config "$CONFIG"
score2lead train-beats corpora/{pop,band,sheets,analyses,songs,orchestra,hymns} -o runs/first --config "$CONFIG"
score2lead train-beats corpora/{pop,band1,sheets,analyses,songs,orchestra,hymns} -o runs/default --config "$CONFIG" \
    --from runs/first --steps 20000 --learning-rate 4e-3
score2lead pretrain-decoder corpora/{pop,band,songs,orchestra,hymns} -o runs/default --config "$CONFIG"
