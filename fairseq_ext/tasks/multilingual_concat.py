"""One model trained on the concatenation of any number of pairs."""

import argparse
import copy
import functools
import gc
import logging
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from fairseq.models import ARCH_MODEL_REGISTRY
from fairseq.optim import AMPOptimizer
from fairseq.tasks import FairseqTask

from fairseq_ext.compat import tune_memory, validate_at_every_save
from fairseq_ext.corpus.association import associations
from fairseq_ext.corpus.binary import Sentences
from fairseq_ext.corpus.folders import SPLITS, SYNTHETIC
from fairseq_ext.corpus.manifest import FORMAT, open_folder, refuse_newer
from fairseq_ext.corpus.overlap import source_words
from fairseq_ext.data.dataset import PairsDataset, Part
from fairseq_ext.data.dictionary import Detokeniser, SourceDictionary, TargetDictionary
from fairseq_ext.decoding.bounds import allowed_symbols, symbols_of
from fairseq_ext.decoding.checkpoints import load_with_own_codec, network_for, task_state
from fairseq_ext.errors import TOO_LITTLE_MEMORY, UserError
from fairseq_ext.models.adapter import NetworkModel
from fairseq_ext.models.inheriting import inherit
from fairseq_ext.modules.products import arithmetic
from fairseq_ext.tasks.batches import TrainingBatches
from fairseq_ext.tasks.config import MultilingualConcatConfig, check_training_flags
from fairseq_ext.tasks.generation import Generator, needs_stock_search, spell_out, spelt_references
from fairseq_ext.text.codec import Source
from fairseq_ext.text.languages import Pair, parse_pairs
from fairseq_ext.text.vocabulary import PAD
from fairseq_ext.training.plateau import PlateauDecay
from fairseq_ext.training.validation import ValidationScores

logger = logging.getLogger(__name__)
_STOCK_LENGTH_BOUND = (0, 200)
_validation_scores = functools.cache(ValidationScores)


class MultilingualConcatTask(FairseqTask):
    cfg: MultilingualConcatConfig

    @classmethod
    def add_args(cls, parser: argparse.ArgumentParser) -> None:
        super().add_args(parser)
        # A batch is gathered in microseconds, and fairseq's own BLEU would be of subwords.
        parser.set_defaults(num_workers=0, scoring="sacrebleu")
        # fairseq's search for such subsets reads a colon in the path as two paths.
        parser.set_defaults(ignore_unused_valid_subsets=True)

    def __init__(self, cfg: MultilingualConcatConfig, **_: Any) -> None:
        super().__init__(cfg)
        tune_memory()
        gc.freeze()  # or each full collection visits all of fairseq
        self.folder = Path(cfg.data or ".")
        self.manifest, self.codec = open_folder(self.folder)
        self.symbols = symbols_of(self.codec, lambda: source_words(self.folder, self.pairs))
        self.pairs = self._chosen_pairs()
        self._source_dictionary = SourceDictionary(self.codec.vocabularies["source"])
        self._target_dictionary = TargetDictionary(self.codec.vocabularies["target"])
        self._allowed = allowed_symbols(self.codec)
        self._loading: dict[str, Any] = {}  # the task state of the checkpoint that is being loaded
        self._training: TrainingBatches | None = None
        self._generating: PairsDataset | None = None
        self._plateau: PlateauDecay | None = None
        self._scores: ValidationScores | None = None
        # fairseq-interactive hands back only tokens, so its sources wait here under theirs.
        self._typed: defaultdict[tuple[int, ...], deque[Source]] = defaultdict(deque)

    def _chosen_pairs(self) -> list[Pair]:
        if self.cfg.decode_pairs:
            wanted = parse_pairs(self.cfg.decode_pairs)
            if len({pair.target for pair in wanted}) > 1:
                raise UserError("--decode-pairs writes one language. Run it once for each target.")
            return [self.manifest.choose_pair(*pair, self.folder) for pair in wanted]
        if self.cfg.source_lang or self.cfg.target_lang:
            return [
                self.manifest.choose_pair(self.cfg.source_lang, self.cfg.target_lang, self.folder)
            ]
        wanted = parse_pairs(self.cfg.pairs) if self.cfg.pairs else list(self.manifest.pairs)
        return [self.manifest.choose_pair(*pair, self.folder) for pair in wanted]

    @property
    def source_dictionary(self) -> SourceDictionary:
        return self._source_dictionary

    @property
    def target_dictionary(self) -> TargetDictionary:
        return self._target_dictionary

    # Checkpoints

    def state_dict(self) -> dict[str, Any]:
        return task_state(self.codec, self.pairs)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Called before decoding or validating with a checkpoint, but not on a resume."""
        refuse_newer("the checkpoint", state_dict.get("format", FORMAT))
        self._loading = state_dict
        trained = state_dict.get("pairs", [])
        known = [pair for pair in self.pairs if str(pair) in trained]
        unknown = [pair for pair in self.pairs if pair not in known]
        if trained and unknown and (not known or self.cfg.decode_pairs):
            raise UserError(
                f"the checkpoint was trained on {', '.join(trained)}, not {unknown[0]}. "
                "Choose one of those with -s and -t."
            )
        self.pairs = known or self.pairs

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> NetworkModel:
        # Some stock architectures evaluate strings of a checkpoint's configuration as code.
        name = getattr(cfg, "_name", None) or cfg.arch
        architecture = ARCH_MODEL_REGISTRY.get(name, object)
        if not issubclass(architecture, NetworkModel):
            raise UserError(
                f"multilingual_concat cannot train or load the architecture {name}. "
                "Use one of fairseq-ext's, such as --arch lang_transformer_tiny."
            )
        if from_checkpoint:
            return NetworkModel(network_for(name, cfg, self.codec, self._loading))
        model: NetworkModel = architecture.build_model(cfg, self)
        if self.cfg.start_from:
            parent = load_with_own_codec(Path(self.cfg.start_from), self.codec)
            meanings = functools.partial(associations, self.folder, self.pairs, self.codec)
            taken = inherit(model.network, self.codec, *parent, meanings)
            logger.info("took %d tensors from %s", taken, self.cfg.start_from)
        return model

    # Data

    def has_sharded_data(self, split: str) -> bool:
        return False  # a colon in the path is only a colon

    def _validated_pairs(self) -> list[Pair]:
        return self.pairs[: self.cfg.valid_pairs] if self.cfg.valid_pairs > 0 else self.pairs

    def load_dataset(
        self, split: str, epoch: int | None = None, task_cfg: Any = None, **_: Any
    ) -> None:
        stored = "dev" if split == "valid" else split
        generating = epoch is None  # only fairseq-generate gives none
        pairs = self.pairs[:1] if generating and not self.cfg.decode_pairs else self.pairs
        if split == "valid" and not generating:
            pairs = self._validated_pairs()
        present = [pair for pair in pairs if self.manifest.pairs[pair].lines.get(stored)]
        lacking = [pair for pair in (pairs if generating else pairs[:1]) if pair not in present]
        if self.manifest.members or stored not in SPLITS or lacking:
            pair = [*lacking, *pairs][0]
            raise UserError(
                f"{self.folder} has no {split} set for {pair}. Give data prepared from a "
                f"corpus with {stored}.{pair}.* files; `fairseq-ext import` makes such sets."
                + (" Or add --disable-validation." if split == "valid" and not generating else "")
            )
        sets = [(stored, pair) for pair in present]
        if stored == "train" and not generating:
            sets += [(SYNTHETIC, p) for p in pairs if self.manifest.pairs[p].lines.get(SYNTHETIC)]
        parts = [Part.read(self.folder, *each, self.codec.vocabularies["source"]) for each in sets]
        dataset = self.datasets[split] = PairsDataset(parts, self.codec.languages)
        if generating:
            logger.info("translating %s", ", ".join(map(str, pairs)))
            self._generating = dataset if stored != "train" else None
        elif stored == "train" and task_cfg is None:
            facts = self.manifest.pairs
            has_dev = [str(pair) for pair in self._validated_pairs() if facts[pair].lines["dev"]]
            check_training_flags(self.cfg, has_dev if self.cfg.valid_beam else [])
            validate_at_every_save(self.cfg)
            self._training = TrainingBatches(self.cfg, dataset, self.codec)

    def get_batch_iterator(self, dataset: PairsDataset, **request: Any) -> Any:
        if self._training and dataset is self._training.dataset:
            return self._training.iterator(request)
        self._batched = dataset  # valid_step is not told which split a batch is from
        # Not cached: fairseq-interactive makes a dataset of every line, and would keep them all.
        request["disable_iterator_cache"] = True
        return super().get_batch_iterator(dataset, **request)

    # Training

    def train_step(
        self,
        sample: Any,
        model: Any,
        criterion: Any,
        optimizer: Any,
        update_num: int,
        ignore_grad: bool = False,
    ) -> tuple[Any, Any, dict[str, Any]]:
        self._plateau = getattr(optimizer, "plateau", None)
        if self._plateau:
            self._plateau.stop_if_converged()
        sample = self._training.augment(sample) if self._training else sample
        is_amp = isinstance(optimizer, AMPOptimizer)  # fairseq's own fp16
        own = arithmetic(str(self.cfg.precision), next(model.parameters()))
        try:
            with torch.autocast("cuda") if is_amp else own:
                loss, sample_size, log = criterion(model, sample)
            optimizer.backward(loss * 0 if ignore_grad else loss)
        except torch.cuda.OutOfMemoryError:  # fairseq would skip such batches, even all of them
            raise UserError(TOO_LITTLE_MEMORY) from None
        return loss, sample_size, log

    def valid_step(
        self, sample: Any, model: Any, criterion: Any
    ) -> tuple[Any, Any, dict[str, Any]]:
        loss, sample_size, log = super().valid_step(sample, model, criterion)
        dataset = self._batched
        if self.cfg.valid_beam and dataset.parts[0].references:
            generator = self._generator(self.manifest.length_bound, self.cfg.valid_beam)
            found = generator.generate([model], sample)
            rows = []
            for (part, line), hypotheses in zip(dataset.lines(sample["id"]), found, strict=True):
                source = self.codec.read_source(part.raw_sources[line])
                ids = hypotheses[0]["tokens"].tolist()
                text = self.codec.decode_target(ids, part.pair.target, source)
                rows.append((part.pair, text, part.references[line]))
            self._scores = _validation_scores(tuple(part.pair for part in dataset.parts))
            log.update(self._scores.count(rows))
        return loss, sample_size, log

    def post_validate(self, model: Any, stats: dict[str, Any], meters: Any) -> None:
        if self._plateau:
            self._plateau.judge(stats)

    def reduce_metrics(self, logging_outputs: Sequence[Any], criterion: Any) -> None:
        super().reduce_metrics(logging_outputs, criterion)
        if self._scores:
            self._scores.reduce(logging_outputs)

    # Decoding

    def _generator(self, bound: tuple[float, int], *options: Any) -> Generator:
        return Generator(self._allowed, str(self.cfg.precision), bound, *options)

    def build_generator(self, models: Sequence[Any], args: Any, **kwargs: Any) -> Any:
        args = copy.deepcopy(args)
        if (args.max_len_a, args.max_len_b) == _STOCK_LENGTH_BOUND:
            args.max_len_a, args.max_len_b = self.manifest.length_bound
        if args.lenpen == 1:
            args.lenpen = self.manifest.length_penalty
        if not (needs_stock_search(args) or self.cfg.stock_search):
            bound = args.max_len_a, args.max_len_b
            penalty = 0 if args.unnormalized else args.lenpen
            return self._generator(bound, args.beam, penalty, args.nbest)
        generator = super().build_generator(models, args, **kwargs)
        if not args.constraints:
            row = self._allowed[self.codec.languages.index(self.pairs[0].target)]
            generator.token_indices_to_suppress = (row == 0).nonzero()[:, 0]
        return generator

    def build_tokenizer(self, args: Any) -> Detokeniser:
        return Detokeniser(self.codec.pipelines["target", self.pairs[0].target])

    def build_bpe(self, args: Any) -> None:
        return None  # the saved pipeline does all of it

    def get_interactive_tokens_and_lengths(
        self, lines: Sequence[str], encode_fn: Any
    ) -> tuple[list[list[int]], list[int]]:
        tokens = []
        for source in map(self.codec.read_source, lines):
            tokens.append(self.codec.encode_source(source, self.pairs[0].source))
            self._typed[tuple(tokens[-1])].append(source)
        return tokens, list(map(len, tokens))

    def build_dataset_for_inference(
        self, src_tokens: Sequence[Sequence[int]], src_lengths: Any, constraints: Any = None
    ) -> PairsDataset:
        part = Part(self.pairs[0], Sentences.of(src_tokens))
        return PairsDataset([part], self.codec.languages, constraints)

    def inference_step(self, generator: Any, models: Any, sample: Any, **kwargs: Any) -> Any:
        pair, inputs = self.pairs[0], sample["net_input"]
        for name, code in zip(("src_langs", "tgt_langs"), pair, strict=True):
            language = self.codec.languages.index(code)
            inputs.setdefault(name, torch.full_like(inputs["src_lengths"], language))
        found = super().inference_step(generator, models, sample, **kwargs)
        if "id" not in sample:
            keys = [tuple(row[row != PAD].tolist()) for row in inputs["src_tokens"]]
            spell_out(self.codec, pair.target, [self._typed[key].popleft() for key in keys], found)
            for key in {key for key in keys if not self._typed[key]}:
                del self._typed[key]
        elif self._generating:
            lines = self._generating.lines(sample["id"])
            sources = [self.codec.read_source(part.raw_sources[line]) for part, line in lines]
            spell_out(self.codec, pair.target, sources, found)
            references = [part.references[line] for part, line in lines]
            sample["target"] = spelt_references(self.codec, pair.target, references)
        return found
