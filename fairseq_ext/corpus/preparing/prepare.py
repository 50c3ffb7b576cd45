"""The order of `fairseq-ext prepare`'s steps."""

import dataclasses
import shutil
from collections.abc import Sequence
from pathlib import Path

from fairseq_ext.corpus.filters import PairFilter
from fairseq_ext.corpus.folders import HELD_OUT, Corpus
from fairseq_ext.corpus.manifest import Manifest, open_folder
from fairseq_ext.corpus.outputs import new_folder
from fairseq_ext.corpus.preparing.binarising import binarise, measure
from fairseq_ext.corpus.preparing.extending import Parent
from fairseq_ext.corpus.preparing.held_out import HeldOut
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.respelling import learn_pipeline, respell
from fairseq_ext.corpus.preparing.selecting import Selection
from fairseq_ext.corpus.preparing.units import learn_vocabularies, taught_slots
from fairseq_ext.corpus.survey import plan_pipelines, survey
from fairseq_ext.errors import UserError
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.pipeline import Pipeline

DROPPED = "dropped.tsv"


def prepare(
    folders: Sequence[Path], pairs: Sequence[Pair], out: Path, options: Options
) -> tuple[Manifest, Codec]:
    if options.target_vocab == "shared" and options.units != "joint-bpe":
        raise UserError(
            f"--units {options.units} gives the targets no BPE to share. "
            "Use --units joint-bpe, or give --target-vocab a size."
        )
    donor = _donor(options.target_donor, pairs) if options.target_donor else None
    corpora = [Corpus(folder) for folder in folders]
    parent = Parent(options.extend, options) if options.extend else None
    pairs = parent.pairs(pairs, corpora) if parent else pairs
    found = survey(corpora, pairs, options.encoding)
    if parent:
        planned, given = parent.plan(pairs, found.scripts), parent.codec.pipelines
    else:
        planned = plan_pipelines(pairs, found.scripts, options.script)
        given = {key: donor.pipelines[key] for key in planned if donor and key[0] == "target"}
    held_out = HeldOut(corpora, pairs, options.encoding)
    filters = {
        pair: PairFilter(pair, found, held_out.keys, options.max_words, not options.keep_noisy)
        for pair in pairs
    }
    with new_folder(out) as folder:
        selection = Selection(folder / "scratch", folder / DROPPED)
        selection.run(corpora, filters, found.scripts, options.encoding)
        _refuse_emptied(pairs, selection)
        settings = {
            (side, code): learn_pipeline(plan, selection.cases[code])
            for (side, code), plan in planned.items()
        }
        settings |= {key: pipeline.settings for key, pipeline in given.items()}
        selection.cases.clear()
        counts = respell(pairs, settings, selection, folder)
        shutil.rmtree(folder / "scratch")
        if parent:
            vocabularies = parent.vocabularies(counts)
        else:
            taken_over = donor.vocabularies["target"] if donor else None
            vocabularies = learn_vocabularies(counts, options, taken_over)
        codec = Codec(
            languages=list(found.scripts),
            pipelines={key: Pipeline(each) for key, each in settings.items()},
            vocabularies=vocabularies,
            slots=taught_slots(counts),
            written=binarise(pairs, vocabularies, folder),
        )
        codec = parent.joined(codec) if parent else codec
        held_out.write(folder, codec)
        codec.save(folder)

        # A model folder names no path of the machine that made it.
        saved = dataclasses.replace(options, target_vocab="taken over") if donor else options
        manifest = Manifest({}, {**dataclasses.asdict(saved), "extend": bool(parent)})
        for pair in pairs:
            lines = {
                "train": selection.kept[pair],
                **{s: held_out.count(s, pair) for s in HELD_OUT},
            }
            manifest.pairs[pair] = measure(folder, pair, lines, dict(selection.dropped[pair]))
        manifest.save(folder)
    return manifest, codec


def _donor(folder: Path, pairs: Sequence[Pair]) -> Codec:
    codec = open_folder(folder)[1] if folder.is_dir() else None
    if codec is None or not all(pair.target in codec.written for pair in pairs):
        raise UserError(
            f"--target-vocab {folder} is not shared, a size, or prepared data that has every "
            "target language of --pairs. Give one of those."
        )
    return codec


def _refuse_emptied(pairs: Sequence[Pair], selection: Selection) -> None:
    for pair in pairs:
        if not selection.kept[pair]:
            reasons = ", ".join(f"{n:,} {why}" for why, n in selection.dropped[pair].most_common())
            raise UserError(
                f"every training pair of {pair} was dropped: {reasons}. Check that the files hold "
                "one sentence a line, in these languages, and differ from the dev and test sets."
            )
