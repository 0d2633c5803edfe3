"""`nativecursor record`: speaks sentences into a corpus, or encodes recordings into one."""

from argparse import Namespace

from observer.corpus import resume_corpus
from server.calibration.corpus_writer import CorpusWriter
from server.calibration.recorder import Recorder
from server.commands.corpus_options import aligner_from, importer_from, read_sentences
from server.commands.options import settings_from
from server.commands.outputs import check_outputs, files_behind
from server.errors import SetupError
from server.settings import Settings


def run(args: Namespace) -> None:
    settings = settings_from(args)
    if args.sentences and args.recordings:
        raise SetupError("give either sentences to speak or --recordings, not both")
    inputs = [*args.sentences, *args.recordings, *files_behind(args, settings)]
    check_outputs([args.output], inputs)
    if args.recordings:
        _import_recordings(args, settings)
    else:
        _speak_sentences(args, settings)


def _speak_sentences(args: Namespace, settings: Settings) -> None:
    lines = None
    if args.sentences:
        lines = [line for path in args.sentences for line in read_sentences(path)]
    resume_corpus(args.output)  # A file that is not a corpus is refused before a model loads.

    with aligner_from(args, settings) as aligner:
        recorder = Recorder(settings)
        voice = recorder.voices.exactly(args.speaker, args.language)
        corpus = CorpusWriter(args.output, aligner, args.keep_audio)
        recorder.record_into(corpus, voice, recorder.segments_of(lines, voice, args.lines))


def _import_recordings(args: Namespace, settings: Settings) -> None:
    importer = importer_from(args.recordings, settings, args.speaker, args.language, args.lines)
    resume_corpus(args.output)
    with aligner_from(args, settings) as aligner:
        importer.import_into(CorpusWriter(args.output, aligner, args.keep_audio))
