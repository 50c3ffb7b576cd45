"""Copy prepared data with synthetic pairs added, in the vocabulary that it has."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from fairseq_ext.corpus.binary import Sentences, Writer
from fairseq_ext.corpus.folders import SYNTHETIC
from fairseq_ext.corpus.keys import is_among
from fairseq_ext.corpus.manifest import held_out_keys, ids_path, open_folder, raw_path
from fairseq_ext.corpus.outputs import link_the_rest, new_folder, write_lines
from fairseq_ext.corpus.parallel import chunks
from fairseq_ext.corpus.synthetic.choosing import Options, choose_lines
from fairseq_ext.errors import UserError
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.marks import SLOTS
from fairseq_ext.text.pipeline import SIDES
from fairseq_ext.text.spans import mask_pair
from fairseq_ext.text.vocabulary import NULL

Translate = Callable[[list[str]], list[str]]


def add_synthetic(
    data: Path,
    pair: Pair,
    mono: Sequence[Path],
    translate: Translate | None,
    out: Path,
    options: Options,
) -> tuple[int, Counter[str]]:
    """Without `translate`, each source is <null>. Returns how many pairs were added and dropped."""
    manifest, codec = open_folder(data)
    facts = manifest.pairs[pair]
    if manifest.members or facts.lines.get(SYNTHETIC):
        raise UserError(
            f"{data} is a model, or has synthetic {pair} pairs already. "
            "Give the folder that `fairseq-ext prepare` made, and all the text in one command."
        )
    unused, rejected = Counter[str](), Counter[str]()
    lines = choose_lines(
        mono, held_out_keys(data, pair.target), facts.lines["train"], options, unused
    )
    held_sources = held_out_keys(data, pair.source)
    written, writer, added = set(codec.written[pair.target]), Writer(), 0
    with new_folder(out) as folder:
        for targets in chunks(lines, len):
            rows = list(
                zip(translate(targets) if translate else [""] * len(targets), targets, strict=True)
            )
            rows = [row for row in rows if not is_among(row[0], held_sources)]
            rejected += Counter({"in dev or test": len(targets) - len(rows)})
            source, target = _encode(rows, pair, codec)
            if options.tag or not translate:
                source = source.after(codec.vocabularies["source"].index[NULL])
            for column, (code, sentences) in enumerate(zip(pair, (source, target), strict=True)):
                write_lines(raw_path(folder, SYNTHETIC, pair, code), (r[column] for r in rows), "a")
                writer.append(ids_path(folder, SYNTHETIC, pair, code), sentences)
            written.update(target.ids.tolist())
            added += len(rows)
        if not added:
            raise UserError(
                f"no line of {', '.join(map(str, mono))} is usable: {dict(unused + rejected)}. "
                "Check the file, --min-words, --max-words and --ratio."
            )
        facts.lines[SYNTHETIC], codec.written[pair.target] = added, sorted(written)
        codec.save(folder)
        manifest.save(folder)
        link_the_rest(data, folder)
    return added, unused + rejected


def _encode(rows: Sequence[tuple[str, str]], pair: Pair, codec: Codec) -> list[Sentences]:
    masked = [mask_pair(*row, len(SLOTS), every_source_span=False) for row in rows]
    return [
        Sentences.encode(
            (codec.pipelines[side, code].encode(row[column]) for row in masked),
            codec.vocabularies[side],
            code,
        )
        for column, (side, code) in enumerate(zip(SIDES, pair, strict=True))
    ]
