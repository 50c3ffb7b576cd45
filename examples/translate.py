"""python translate.py MODEL SENTENCE...: Kazakh to English from Python."""

import sys

from fairseq_ext import Translator

model, *sentences = sys.argv[1:]
translations = Translator.load(model).translate(sentences, source="kk", target="en")
for sentence, translation in zip(sentences, translations, strict=True):
    print(sentence, translation, sep="\t")
