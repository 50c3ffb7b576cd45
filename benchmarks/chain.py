"""Steps of the usual preparation chain whose libraries have no command of their own.

python chain.py spm_train PREFIX SIZE FILE... | spm_encode MODEL | indic LANG
"""

import sys

step, *words = sys.argv[1:]
if step == "spm_train":
    import sentencepiece

    prefix, size, *files = words
    sentencepiece.SentencePieceTrainer.train(
        input=files, model_prefix=prefix, vocab_size=size, model_type="bpe", character_coverage=1.0
    )
elif step == "spm_encode":
    import sentencepiece

    processor = sentencepiece.SentencePieceProcessor(words[0])
    for pieces in processor.encode(sys.stdin.read().split("\n")[:-1], out_type=str):
        print(" ".join(pieces))
else:
    from indicnlp.normalize.indic_normalize import IndicNormalizerFactory
    from indicnlp.tokenize.indic_tokenize import trivial_tokenize
    from indicnlp.transliterate.unicode_transliterate import UnicodeIndicTransliterator

    (code,) = words
    normaliser = IndicNormalizerFactory().get_normalizer(code)
    for line in sys.stdin:
        tokenised = " ".join(trivial_tokenize(normaliser.normalize(line.strip()), code))
        print(UnicodeIndicTransliterator.transliterate(tokenised, code, "hi"))
