"""Text to Kokoro's phonemes, and their cutting into passages."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server.backbones.kokoro import files, pinyin
from server.backbones.kokoro.english import AMERICAN, BRITISH
from server.backbones.kokoro.passages import MAX_PHONEMES, passages
from server.backbones.kokoro.phonemes import spell
from tests.support.kokoro_folder import kokoro_folder
from tests.support.texts import ENGLISH_REPLIES, MANDARIN_REPLIES

POLYPHONES = """
    我去银[行]取钱 hang2  这样也[行] xing2  第三[行]有错误 hang2  一[行]人走了 xing2
    这条路很[长] chang2  孩子[长]大了 zhang3  他[长]得很高 zhang3  [长]按电源键 chang2
    他跑[得]很快 de5  我[得]走了 dei3  他[得]了第一名 de2
    他高兴[地]笑了 de5  请慢慢[地]说 de5  这块[地]很大 di4
    他[还]没来 hai2  我明天[还]钱 huan2  信用卡[还]款 huan2
    请[重]试 chong2  箱子很[重] zhong4  请[调]高音量 tiao2  正在[调]查 diao4
    从一[数]到十 shu3  你的[数]据 shu4  温度[为]二十度 wei2  [为]你服务 wei4
    音[乐]很好听 yue4  我很快[乐] le4  放三天[假] jia4  这是个[假]的 jia3
    三[杠]一 gang4  以二[为]底 wei2
""".split()  # noqa: SIM905


def spelled_words(text):
    spelling = spell(text, AMERICAN)
    return [
        (text[word.start : word.end], spelling.phonemes[word.phoneme_start : word.phoneme_end])
        for word in spelling.words
    ]


@pytest.mark.parametrize(
    ("marked", "reading"), list(zip(POLYPHONES[::2], POLYPHONES[1::2], strict=True))
)
def test_a_polyphone_is_read_in_context(marked, reading):
    characters = marked.replace("[", "").replace("]", "")
    assert pinyin.read(characters)[marked.index("[")] == reading


@pytest.mark.parametrize("text", ["请打开 Wi-Fi 设置", "请打开Wi-Fi设置。"])
def test_english_words_in_mandarin_are_spelled_too(text):
    assert spelled_words(text) == [
        ("请", "ʨʰi↓ŋ"),
        ("打", "ta↓"),
        ("开", "kʰai→"),
        ("Wi", "wˈI"),
        ("Fi", "fˌI"),
        ("设", "ʂɤ↘"),
        ("置", "ꭧɨ↘"),
    ]


@pytest.mark.parametrize(
    ("text", "word", "phonemes"),
    [
        ("航班CA幺八三幺", "CA", "sˈi ˈA"),
        ("打开OA系统", "OA", "ˈO ˈA"),
        ("三角形BAD中", "BAD", "bˈi ˈA dˈi"),
        ("评级是AAA", "AAA", "ˈA ˈA ˈA"),
        ("减四a c", "a", "ˈA"),
        ("ax加by等于零", "by", "bˈi wˈI"),
        ("加入NaCl溶液", "NaCl", "ˈɛn ˈA sˈi ˈɛl"),
        ("求sin x的值", "sin", "sˈIn"),
        ("输入PIN码", "PIN", "pˈɪn"),
        ("他说 I have a cat 了", "a", "ɐ"),
    ],
)
def test_latin_letters_in_mandarin_are_said_as_they_are_meant(text, word, phonemes):
    assert dict(spelled_words(text))[word] == phonemes


@pytest.mark.parametrize(
    ("rare", "common"), [("𠮷野家", "吉野家"), ("⼤⻔", "大门"), ("人々", "人人"), ("王𪛖", "王某")]
)
def test_a_character_without_a_reading_is_not_silent(rare, common):
    assert spell(rare, AMERICAN) == spell(common, AMERICAN)


def test_marks_of_any_width_become_the_models_own():
    phonemes = spell("“好”，好、好！！好？好……好：好。", AMERICAN).phonemes
    assert phonemes.replace("xau↓", "") == ", , ! ? … : ."


def test_each_accent_has_its_own_vowels():
    assert spell("No water", AMERICAN).phonemes == "nˈO wˈɔTəɹ"
    assert spell("No water", BRITISH).phonemes == "nˈQ wˈɔːtə"


@pytest.mark.parametrize("accent", [AMERICAN, BRITISH])
def test_the_model_knows_every_phoneme_of_ordinary_text(accent):
    tokenizer = json.loads((kokoro_folder() / files.TOKENIZER_FILE).read_bytes())
    phonemes = spell(" ".join(ENGLISH_REPLIES + MANDARIN_REPLIES), accent).phonemes
    assert set(phonemes) <= set(tokenizer["model"]["vocab"])


@given(st.text("ab I.'-—[]é9 \n，。“好长嗯々𠮷🙂", max_size=30))
def test_words_are_in_order_in_any_text(text):
    spelling = spell(text, AMERICAN)
    in_text = [offset for word in spelling.words for offset in word[:2]]
    in_phonemes = [offset for word in spelling.words for offset in word[2:]]
    assert [*in_text, len(text)] == sorted([*in_text, len(text)])
    assert [*in_phonemes, len(spelling.phonemes)] == sorted([*in_phonemes, len(spelling.phonemes)])


def test_threads_do_not_disturb_each_others_accent():
    jobs = [(reply, accent) for reply in ENGLISH_REPLIES[:6] for accent in (AMERICAN, BRITISH)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(lambda job: spell(*job), jobs))
    assert together == [spell(*job) for job in jobs]


@pytest.mark.parametrize("piece", ["a", "ab ", "ab cd, ", "ab cd, ef. "])
def test_passages_hold_everything_and_end_at_the_best_place(piece):
    parts = list(passages(piece * 700))
    assert "".join(parts) == piece * 700
    assert max(map(len, parts)) <= MAX_PHONEMES
    assert {part.rstrip()[-1] for part in parts} == {piece.rstrip()[-1]}
