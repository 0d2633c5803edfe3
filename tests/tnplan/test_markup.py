"""What LLMs and documents hold besides their words: thoughts, citations, marks, HTML and SSML."""

import pytest

from tests.tnplan.support import pieces, spoken, tidy_reading
from tnplan import TNPlan

HIDDEN = [
    ("<think>", "</think>"),
    ("<THINKING>\n", "\n</thinking>\n\n"),
    ("<reasoning>", "</reasoning>"),
    ("<!--", "-->"),
    ('<script type="module">', "</script>"),
    ("<style>", "</style >"),
    ("<noscript><p>", "</p></noscript>"),
    ('<template id="row">', "</template>"),
    ("---\ntitle: ", "\ntags:\n  - a\n---\n"),
    ("[docs]: https://example.com/", "\n"),
]


@pytest.mark.parametrize(("opening", "closing"), HIDDEN)
def test_hidden_text_is_silent_and_never_held(opening, closing):
    filler = "Is 2 + 2 <b>four</b>? `So` it seems. "
    assert tidy_reading(f"{opening}{filler}{closing}It is 4.") == "It is four."
    plan = TNPlan()
    plan.feed(opening)
    for _ in range(30):
        assert all(piece.is_hidden and not piece.spoken for piece in plan.feed(filler))
        assert plan.held == ""


def test_a_flush_inside_a_closing_tag_loses_nothing():
    plan = TNPlan()
    found = plan.feed("<think>Hm.</thi") + plan.finish() + plan.feed("nk>Yes") + plan.finish()
    assert "".join(piece.spoken for piece in found) == "Yes"


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Use `<think>` for that.", "Use think for that."),
        ("The <think> tag hides it.", "The think tag hides it."),
        ("It goes in <think> first.", "It goes in think first."),
        ("- <think> starts a thought", "think starts a thought"),
        ("<style> holds the looks.", "style holds the looks."),
        ("Hi <think> so </think> there.", "Hi\nthere."),
        ("The tag <p> starts one.", "The tag p starts one."),
        ("---\nHello there.\n---", "Hello there."),
        ("---\nNote: this counts\n\nBye", "Note: this counts\n\nBye"),
        ("---\nnote: this counts\nBye", "note: this counts\nBye"),
        ("---\ntitle: x\nIt was never closed.", "It was never closed."),
        ("[Note]: be careful", "Note: be careful"),
        ("List<String> and Map<Key, Value>", "List String and Map Key, Value"),
        ("Run copy <source> <address> now", "Run copy source address now"),
        ("Mail <name@example.com>", "Mail name at example dot com"),
        ("Usage: node <script>\n\nThen wait.", "Usage: node script\n\nThen wait."),
        ("Run new <name> <template>\nThen </template>", "Run new name template\nThen"),
        ("用<style>写样式。", "用 style 写样式。"),
        ("点击<确定>按钮", "点击 确定 按钮"),
    ],
)
def test_what_only_looks_hidden_is_spoken(text, reading):
    assert tidy_reading(text) == reading


@pytest.mark.parametrize(
    "opening", ["Type <!--", "They start with <!--", "注释以<!--", 'Add <script src="a">']
)
def test_a_sentence_about_hidden_text_is_spoken_to_its_end(opening):
    assert tidy_reading(f"{opening} as here. Bye.").endswith("as here. Bye.")


def test_a_long_script_inside_a_line_is_silent():
    assert tidy_reading(f"Hi <script>{'go(); ' * 80}</script>Bye") == "Hi\nBye"


@pytest.mark.parametrize("code", ["So: ```js\nx\n```", "- ```js\n  x\n  ```", "```js\nx```"])
def test_code_ends_where_a_fence_shares_its_line(code):
    reading = tidy_reading(f"{code}\n<b>Go</b> on [3].")
    assert reading.endswith("\nGo on.")
    assert "js" not in reading


def test_a_comparison_is_no_tag():
    assert tidy_reading("x < b and c > d").split("than")[1].startswith(" b and c")
    assert tidy_reading("if a<b and c>d") == "if a is less than b and c is greater than d"
    assert tidy_reading("若a<b且c>d", "zh") == "若a小于b且c大于d"


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("It grew by 20 [3] last year.", "It grew by twenty last year."),
        ("It is large[^3], and real[1][2].", "It is large, and real."),
        ("Trials agree [1, 2], as do we [4-6].", "Trials agree, as do we."),
        ("It rains.【4:0†source】 Go [citation needed].", "It rains. Go."),
        ("It rains [[1]](https://a.b/c).", "It rains."),
        ("See [the docs][1].\n\n[1]: https://a.b/c\n", "See the docs."),
        ("增长了20[3]。", "增长了二十。"),
        ("Print arr[3] and x[1][2].", "Print arr three and x one two."),
        ("Print data[1], as recent data[1] show.", "Print data one, as recent data show."),
        ("Add ages[0] to ages[1].", "Add ages zero to ages one."),
        ("They have the ages [5, 7].", "They have the ages five, seven."),
        ("It is in use [3]. Now use [3].", "It is in use. Now use three."),
        ("Take vitamin D[1]. Print D[1].", "Take vitamin D. Print D one."),
        ("补充维生素D[1]。", "补充维生素D。"),
        ("So scores[2] is low.", "So scores two is low."),
        ("Sort [1, 2, 3] first.", "Sort one, two, three first."),
        ("Press [1] for sales.", "Press one for sales."),
        ("Use `names[1]`.", "Use names one."),
        ("Call users[1].go", "Call users one.go"),
        ("Press [1] to pay, and [2] to stop.", "Press one to pay, and two to stop."),
        ("You have [3] messages.", "You have three messages."),
        ("选择[1]继续，[2]返回。", "选择一继续，二返回。"),
        ("请回复【1】，订单【2】已发货", "请回复【一】，订单【二】已发货"),
        ("研究表明［1］，很重要【2】【3】。", "研究表明，很重要。"),
        ("At first,[3] he left.[a][note 1] Life[edit]", "At first, he left. Life"),
        ("It rose¹ and fell.² The radius²", "It rose and fell. The radius squared"),
    ],
)
def test_citations_are_silent_and_data_is_not(text, reading):
    assert tidy_reading(text, "auto") == reading


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("| Free | ❌ |\n| Pro | ✔️ |", "Free, no.\nPro, yes."),
        ("| 免费 | × |\n| Pro | √ |", "免费, 否.\nPro, 是."),
        ("- ✅ Returns\n- ❌ Gifts\n- ❌ No ads", "yes, Returns.\nno, Gifts.\nNo ads"),
        ("Pool ✓\nParking ✗", "Pool yes\nParking no"),
        ("| Web | 🟢 |\n| Mail | 🔴 | ⚠️ |", "Web, green.\nMail, red, warning."),
        ("| 网关 | 🟡 |", "网关, 黄色."),
        ("Mail: 🔴\n⚠️ Take care", "Mail: red\nTake care"),
        ("Backup: ✅", "Backup: yes"),
        ("- [x] Buy milk\n- [ ] Call", "done, Buy milk.\nnot done, Call"),
        ("- [x] 买菜\n- [ ] 交费", "已完成，买菜.\n未完成，交费"),
        ("☑ Email ☐ Post", "checked, Email not checked, Post"),
        ("All done! ✅", "All done!"),
        ("✅ Your order is placed.", "Your order is placed."),
        ("The build failed ❌", "The build failed"),
        ("~~$50~~ $40", "was fifty dollars, now forty dollars"),
        ("Was <del>$50</del> now $40", "Was fifty dollars, now forty dollars"),
        ("<s>$50</s> $40", "was fifty dollars, now forty dollars"),
        ("Come ~~Monday~~ Tuesday", "Come Monday, crossed out, Tuesday"),
        ("现在~~50元~~40元", "现在原价五十元，现为四十元"),
        ("好的~~谢谢~~", "好的谢谢"),
        ("好呀~~明天见~~拜拜", "好呀明天见，拜拜"),
        ("Thanks~~ see you~~", "Thanks see you"),
        ("Rating: ★★★☆☆", "Rating: three stars"),
    ],
)
def test_marks_are_read_where_they_mean_something(text, reading):
    assert tidy_reading(text, "auto") == reading


@pytest.mark.parametrize(
    ("marked_up", "plain"),
    [
        ("We don&#x27;t ship R&amp;D kits of 5&nbsp;kg", "We don't ship R&D kits of 5 kg"),
        ("&euro;5 &#8776; &pound;4", "€5 ≈ £4"),
        ("**$5** million", "$5 million"),
        ("*$5* million and __2__ kg", "$5 million and 2 kg"),
        ("$5<sup>99</sup>", "$5.99"),
        ("[PIN](https://a.b) is 9044", "PIN is 9044"),
        ("**PIN** is 9044", "PIN is 9044"),
        ("<b>Code:</b> 4417", "Code: 4417"),
        ("un<em>believ</em>able", "unbelievable"),
        ("<A HREF=\"/a?b=1\"\n  title='c > d' hidden>Go</A>", "Go"),
        (f'<img src="data:{"AB/9" * 200}" alt="a > b">Go', "Go"),
        (f"![a cat](data:{'AB/9' * 200}) sits", "a cat sits"),
        ('<?xml version="1.0"?><speak><amazon:effect name="x">Go</amazon:effect></speak>', "Go"),
        ("<answer>Go</answer><|im_end|>", "Go"),
        ("x<sup>2</sup> and H<sub>2</sub>O, 1<sup>st</sup>", "x² and H₂O, 1st"),
        ("<h1>Title</h1><p>One</p>\n<p>Two<br>Six</p>", "# Title\nOne\n\nTwo\nSix"),
        ("<ul>\n <li>One</li>\n <li>Two</li>\n</ul>", "- One\n- Two\n"),
        ("<s>One</s><s>Two</s>", "One\nTwo"),
        ("<a download href=x>Go</a> <b itemscope v-else>on</b>", "Go on"),
        ("<Tab on={a > b} style={{top: 0}}>Go</Tab>", "Go"),
        ("<ruby>汉<rp>(</rp><rt>hàn</rt><rp>)</rp></ruby>字", "汉字"),
        ("<pre>One();\nTwo();</pre>", "One();\nTwo();"),
        ("---\ntitle: >\n  a\n\n  b\n---\nGo", "Go"),
        ("## Why? {#why}\nGo\\\nOn", "## Why?\nGo\nOn"),
        ("Let me see.## Results\nnone", "Let me see.\n## Results\nnone"),
        ("> [!NOTE]\n> go", "NOTE\ngo"),
        ("A | B\n--- | ---\n1 | 2", "A | B\n\n1 | 2"),
        ("<tr><td>1</td>\n<td>2</td></tr><tr><td>3</td><td>❌</td></tr>", "|1|2|\n|3|❌|"),
    ],
    ids=lambda text: text[:30],
)
def test_markup_reads_as_its_plain_twin_does(marked_up, plain):
    assert tidy_reading(marked_up) == tidy_reading(plain)


@pytest.mark.parametrize(
    ("attributes", "content", "english", "mandarin"),
    [
        ('"characters"', "k7", "K, seven", "K，七"),
        ("'spell-out'", "hi", "H, I", "H，I"),
        ('"digits"', "123", "one two three", "一二三"),
        ('"cardinal"', "1984", "one thousand nine hundred eighty-four", "一千九百八十四"),
        ('"ordinal"', "3", "third", "第三"),
        ('"date" format="dmy"', "3/5/2024", "May third, twenty twenty-four", "二零二四年五月三日"),
        ('"date" format="md"', "3/5", "March fifth", "三月五日"),
        ('"date"', "19990305", "March fifth, nineteen ninety-nine", "一九九九年三月五日"),
        ('"time"', "1430", "fourteen thirty", "十四点三十分"),
        ('"telephone"', "55-10", "five five, one zero", "五五，幺零"),
        ('"currency"', "$4", "four dollars", "四美元"),
        ('"date" format="md"', "40", "forty", "四十"),
        ('"unheard-of"', "7", "seven", "七"),
    ],
)
def test_say_as_is_honoured(attributes, content, english, mandarin):
    text = f"<say-as interpret-as={attributes}>{content}</say-as>"
    assert tidy_reading(text, "en") == tidy_reading(text, "auto") == english
    assert tidy_reading(text, "zh") == mandarin
    assert tidy_reading(f"{text}。", "auto") == f"{mandarin}。"
    assert spoken(text, "de") == content


def test_an_alias_is_read_in_place_of_its_text():
    assert tidy_reading('Take <sub alias="2 grams">2g</sub>.') == "Take two grams."
    assert tidy_reading('<SUB ALIAS="世卫组织">WHO</SUB>说', "zh") == "世卫组织说"
    assert tidy_reading('<sub alias="never closed">Go') == "Go"


@pytest.mark.parametrize(
    ("tag", "pause_ms"),
    [('<BREAK TIME="1.5s" />', 1500), ('<break strength="strong"/>', 750), ("<break>", 500)],
)
def test_a_break_may_be_written_in_any_way(tag, pause_ms):
    assert [piece.pause_ms for piece in pieces(tag, "en")] == [pause_ms]
