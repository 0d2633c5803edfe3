"""The demo page, in headless Chromium. The scripted voice takes 80 ms for each letter."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from server.session.startup import add_mandarin_model
from tests.support.relay import relaying
from tests.support.scripted import VOICE, ScriptedBackbone
from tests.support.serving import eventually, serving

MICROPHONE = """
navigator.mediaDevices.getUserMedia = async () => {
    const context = new AudioContext();
    const microphone = new MediaStreamAudioDestinationNode(context);
    window.makeSound = (seconds) => {
        const tone = new OscillatorNode(context);
        tone.connect(microphone);
        tone.start();
        tone.stop(context.currentTime + seconds);
    };
    return microphone.stream;
};
"""

RECORD_STATES = """() => {
    window.states = [];
    const note = () => states.push(document.body.dataset.state);
    new MutationObserver(note).observe(document.body, { attributeFilter: ["data-state"] });
}"""


@pytest.fixture
def english():
    return ScriptedBackbone(
        name="one", voices={"ada": VOICE}, languages=["en"], scripts=["Latin"], autoregressive=False
    )


@pytest.fixture
def bilingual():
    return ScriptedBackbone(
        name="two",
        voices={"amy": "two:amy", "lin": "two:lin", "<b>": "two:markup"},
        speaker_languages={"amy": "en", "lin": "zh"},
        languages=["en", "zh"],
        scripts=["Latin", "Han"],
        autoregressive=False,
        has_durations=True,
        controls_speed=True,
    )


def speak(page, server, text=None):
    page.goto(f"http://{server.address}/")
    if text:
        page.fill("#text", text)
    page.click("#speak")


def wait_for_state(page, state):
    expect(page.locator("body")).to_have_attribute("data-state", state, timeout=20_000)


def wait_until_heard(page, piece):
    page.locator("#transcript .heard", has_text=piece).first.wait_for()


def shown(page, state):
    return "".join(page.locator(f"#transcript .{state}").all_text_contents())


def history(page):
    return json.loads(page.text_content("#history"))["content"]


def test_counting_is_followed_and_cut_where_the_device_had_got_to(page, server):
    speak(page, server)
    wait_until_heard(page, "3")
    assert shown(page, "heard").startswith("1… 2… 3") and "100" not in shown(page, "heard")
    page.keyboard.press("Space")
    wait_for_state(page, "interrupted")
    letters = float(page.text_content("#played").split()[0]) / 0.08
    # Each number is a segment, so no space is spoken between them.
    ends = [word.end() for word in re.finditer(r"\w+", "one…two…three…four…five…six…seven…eight")]
    counts = {sum(end <= letters + slack for end in ends) for slack in (-0.1, 0.1)}
    assert history(page) in {" ".join(f"{n + 1}…" for n in range(count)) for count in counts}
    assert shown(page, "heard").strip() == history(page)
    assert shown(page, "synthesized") and shown(page, "written")
    assert page.text_content("#estimator") == "native"
    assert re.fullmatch(r"\d+ ms", page.text_content("#first-audio"))


def test_emoji_cjk_and_html_keep_their_places_through_continue(page, server):
    start = "👩‍🍳😀 a 9% <b>is</b> 𠮷好 <img> "
    text = start + "go on " * 100
    speak(page, server, text)
    wait_until_heard(page, "go")
    page.click("#interrupt")
    wait_for_state(page, "interrupted")
    before = history(page)
    plain = re.sub("</?b>|<img> ", "", text)
    assert shown(page, "heard").startswith(f"{start}go") and plain.startswith(f"{before} ")
    assert {"👩‍🍳", "<b>", "𠮷", "好", "<img>"} <= set(page.locator(".heard").all_text_contents())
    assert page.locator("img, b").count() == 0

    page.get_by_text("9%", exact=True).hover()
    assert page.text_content("#reading") == "nine percent"

    page.keyboard.press("Enter")  # Continue has the focus.
    expect(page.locator("#history")).to_contain_text(re.compile(re.escape(before) + r" \w"))
    page.keyboard.press("Space")
    wait_for_state(page, "interrupted")
    assert plain.startswith(history(page)) and len(history(page)) > len(before)
    assert page.get_attribute(".heard:text-is('9%')", "data-reading") == "nine percent"


def test_a_cut_between_two_words_keeps_their_space_in_the_history(page, server):
    speak(page, server, 'Hi <break time="1s"/>all')
    wait_until_heard(page, "Hi")
    page.keyboard.press("Escape")
    page.click("#continue")
    wait_for_state(page, "finished")
    assert history(page) == "Hi all"


def test_a_reply_that_is_not_interrupted_is_heard_whole(page, server):
    speak(page, server, "Hi! 🎉")
    wait_for_state(page, "finished")
    assert history(page) == shown(page, "heard") == "Hi! 🎉"


def test_voices_that_load_later_are_offered_with_the_mandarin_example(page, english, bilingual):
    example = page.get_by_role("button", name="中文")
    with serving(lambda _: english) as server:
        page.goto(f"http://{server.address}/")
        wait_for_state(page, "ready")
        assert page.input_value("#voice") == "" and example.is_hidden()
        page.select_option("#voice", "ada")

        add_mandarin_model(server.service, lambda _: bilingual)
        bilingual.spoken.clear()  # Of its warm-up.
        example.wait_for()
        assert page.input_value("#voice") == "ada"
        assert page.text_content("#model") == "one, two"
        groups = {
            group.get_attribute("label"): group.locator("option").all_text_contents()
            for group in page.locator("optgroup").all()
        }
        assert groups == {
            "English": ["ada", "amy"],
            "Chinese": ["lin"],
            "Several languages": ["<b>"],
        }

        example.click()  # Ada cannot speak it, so the choice goes back to the server.
        page.click("#speak")
        wait_until_heard(page, "99%")
        assert page.get_attribute("#transcript :text-is('99%')", "data-reading") == "百分之九十九"
    assert {style.speaker for style, _ in bilingual.spoken} == {"lin"} and not english.spoken


def test_a_chosen_voice_and_speed_are_used_and_followed_by_durations(page, bilingual):
    with serving(lambda _: bilingual) as server:
        page.goto(f"http://{server.address}/")
        page.select_option("#voice", "lin")
        page.fill("#speed", "1.5")
        assert page.text_content("#speed-factor") == "1.5×"
        page.fill("#text", "好，" * 100)
        page.click("#speak")
        wait_until_heard(page, "好")
        page.press("#speed", "Space")
        wait_for_state(page, "interrupted")
    assert {(style.speaker, style.speed) for style, _ in bilingual.spoken} == {("lin", 1.5)}
    assert page.text_content("#estimator") == "durations"
    assert page.text_content("#quality") == "aligned"
    assert history(page) == shown(page, "heard") != ""


def test_a_warning_is_shown_until_the_next_reply(page, english):
    with serving(lambda _: english) as server:
        speak(page, server, "Hi 東京 all.")
        wait_for_state(page, "finished")
        expect(page.locator("#warnings li")).to_have_text([re.compile("Warning: .*CJK")])
        page.fill("#text", "Hi.")
        page.click("#speak")
        wait_for_state(page, "finished")
        expect(page.locator("#warnings")).to_be_hidden()


def test_a_cough_only_pauses_the_voice_and_speech_interrupts_it(page, server):
    page.add_init_script(MICROPHONE)
    page.goto(f"http://{server.address}/")
    page.check("#microphone")
    page.click("#speak")
    wait_for_state(page, "speaking")
    page.evaluate(RECORD_STATES)
    page.evaluate("makeSound(0.25)")
    page.wait_for_function("() => states.length >= 2")
    assert page.evaluate("states") == ["paused", "speaking"]
    page.evaluate("makeSound(30)")
    wait_for_state(page, "interrupted")


def test_a_cue_fires_and_stays_out_of_the_history(page, server):
    speak(page, server, '<mark name="wave"/>Hi **you**<mark name="bow"/>')
    wait_for_state(page, "finished")
    assert page.locator("#cues li").all_text_contents() == ["wave", "bow"]
    assert history(page) == "Hi you"


def test_a_number_of_one_digit_is_shown_as_sounding(page, server):
    page.goto(f"http://{server.address}/")
    page.evaluate("""() => {
        window.sounded = new Set();
        const view = document.getElementById("transcript");
        const note = () => sounded.add(view.querySelector(".sounding")?.textContent);
        new MutationObserver(note).observe(view, { subtree: true, attributes: true });
    }""")
    page.fill("#text", "3, 7, 8")
    page.click("#speak")
    wait_for_state(page, "finished")
    assert {"3", "7", "8"} <= set(page.evaluate("[...sounded]"))


def test_the_end_of_a_long_history_is_in_view(page, server):
    page.set_viewport_size({"width": 360, "height": 700})
    speak(page, server, "a " + "🎉" * 80 + " b")
    wait_for_state(page, "finished")
    above, below = page.locator("#history").evaluate(
        "(view) => [view.scrollTop, view.scrollHeight - view.clientHeight - view.scrollTop]"
    )
    assert above > 0 and below <= 1


def test_typing_goes_on_after_control_enter_and_escape_interrupts(page, server):
    page.goto(f"http://{server.address}/")
    wait_for_state(page, "ready")
    page.press("#text", "Control+Enter")
    wait_for_state(page, "speaking")
    page.keyboard.type("a b")
    assert "a b" in page.input_value("#text") and page.is_enabled("#interrupt")
    page.keyboard.press("Escape")
    wait_for_state(page, "interrupted")
    expect(page.locator("#text")).to_be_focused()


def test_text_that_cannot_be_spoken_gets_its_reason_and_no_continue(page, english):
    with serving(lambda _: english, session={"max_text_length": 20}) as server:
        page.goto(f"http://{server.address}/")
        for text, reason in [
            ("... " + "🎉" * 16, "nothing to say"),
            ("a" * 21, "21 characters, and this server takes at most 20"),
            ("東京", "cannot speak CJK"),
        ]:
            page.fill("#text", text)
            page.click("#speak")
            expect(page.locator("#problem")).to_contain_text(reason)
            assert page.is_disabled("#continue")
    assert not english.spoken


def test_interrupt_works_on_a_silent_network_and_the_reply_continues_later(page, server):
    with relaying(server.address) as relay:
        speak(page, relay)
        wait_until_heard(page, "1")
        relay.go_silent()
        page.click("#interrupt")
        wait_for_state(page, "interrupted")
        before = history(page)
        assert before.startswith("1")
        relay.recover()
        page.click("#continue")
        expect(page.locator("#history")).to_contain_text(re.compile(re.escape(before) + r"\W+\d"))


def test_leaving_the_page_frees_its_slot(page, server):
    speak(page, server)
    wait_for_state(page, "speaking")
    page.reload()
    assert eventually(lambda: server.metric("active_sessions") == 0)


def test_the_page_says_why_it_cannot_speak_and_fits_a_phone(page, backbone):
    loaded = threading.Event()
    page.set_viewport_size({"width": 360, "height": 700})

    def load_when_told(_):
        loaded.wait()
        return backbone

    with serving(load_when_told, wait=False, server={"api_keys": ["key"]}) as server:
        try:
            page.goto(f"http://{server.address}/")
            for key, state in ("wrong", "locked"), ("key", "loading"):
                page.fill("#key", key)
                page.keyboard.press("Enter")
                wait_for_state(page, state)
        finally:
            loaded.set()
        wait_for_state(page, "ready")
        backbone.faults.append(lambda tokens: [None])
        page.keyboard.press("Control+Enter")
        wait_for_state(page, "failed")
        assert "synthesis failed" in page.text_content("#problem")
        assert page.is_enabled("#continue")
        expect(page.locator("#interrupt")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click("#speak")
    expect(page.locator("#problem")).to_have_text("The server cannot be reached.")
