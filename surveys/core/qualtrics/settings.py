"""What a survey file says about the survey as a whole."""

import re

from surveys.core.qualtrics.endings import report_closing
from surveys.core.qualtrics.loose import flag, tables, text, within
from surveys.core.qualtrics.questions import question_entry
from surveys.core.qualtrics.report import Topic
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.wording import SCRIPT, summary

# Qualtrics's codes that are not language tags.
LANGUAGES = {"ZH-S": "zh-Hans", "ZH-T": "zh-Hant", "SQI": "sq", "KAT": "ka", "HYE": "hy"}


def language_of(state: State) -> str:
    code = text(state.document.entry.get("SurveyLanguage")).upper()
    if code in LANGUAGES or not re.fullmatch(r"[A-Z]{2,3}(-[A-Z]{2})?", code):
        return LANGUAGES.get(code, "en")
    return code[:3].lower() + code[3:]


def report_settings(state: State) -> None:
    document, report = state.document, state.report
    options = document.options
    _report_unused(state)
    _report_translations(state)
    report.entry("Consent").change(
        Topic.SETTINGS,
        "PerSense opens with a consent page of its own, which is empty. Write its text, or move "
        "your consent question's there.",
    )
    report.entry("Title", summary(document.entry.get("SurveyName"), 200)).change(
        Topic.SETTINGS,
        "Participants now see the survey's name. Change it if it gives the study's purpose away.",
    )
    _report_scoring(state)
    if options.get("SurveyTermination") in ("Redirect", "DisplayMessage"):
        report_closing(report.entry("End of survey"), options)
    if not flag(options.get("BackButton")):
        report.entry("Back button").change(Topic.SETTINGS, "People can go back to earlier pages.")
    if flag(options.get("PasswordProtection")):
        report.entry("Password").leave_out(Topic.SETTINGS, "Anyone with the link can take part.")
    if options.get("SurveyProtection") == "ByInvitation" or flag(options.get("RefererCheck")):
        report.entry("Access").change(Topic.SETTINGS, "Anyone with the link can now take part.")
    for place in ("Header", "Footer"):
        if "<script" in text(options.get(place)).lower():
            report.entry(f"{place} script").leave_out(Topic.SCRIPT, SCRIPT)
        if (words := summary(options.get(place), 200)) or "<img" in text(options.get(place)):
            report.entry(place, words).change(Topic.FORMATTING, "It is no longer on every page.")
    if options.get("CustomStyles") or options.get("ExternalCSS"):
        report.entry("Style sheet").change(Topic.FORMATTING, "The pages have PerSense's own look.")
    for number, quota in enumerate(document.payloads["QO"], start=1):
        entry = report.entry(f"Quota {number}", summary(quota.get("Name")))
        entry.leave_out(Topic.FLOW, "PerSense has no quotas, only a target for the whole study.")
    if any(document.payloads["TR"]):
        report.entry("Triggers").leave_out(Topic.SETTINGS, "No e-mail is sent when people finish.")


def _report_scoring(state: State) -> None:
    entry = state.report.entry("Scoring")
    entry.change(
        Topic.SCORING,
        "No scale is scored until you define it on the Scoring page. Unless a note under Guesses "
        "says otherwise, a choice or a number is taken as an outcome, and its options as having "
        "no order. Options without recodes count from 1, or as their labels say.",
    )
    if any(within(one, "ScoringCategories") for one in state.document.payloads["SCO"]):
        entry.change(Topic.SCORING, "Qualtrics's scoring categories do not come across.")


def _report_unused(state: State) -> None:
    """Questions that nobody was ever shown are no loss, unless the conversion lost their block."""
    document = state.document
    waiting, used = list(document.flow), set()
    while waiting:
        element = waiting.pop()
        block = document.blocks.get(text(element.get("ID")), {})
        hidden = within(block, "Options", "Randomization", "Advanced", "Undisplayed").values()
        names = (text(one.get("QuestionID")) for one in tables(block.get("BlockElements")))
        used |= {name for name in names if name and name not in hidden}
        waiting += tables(element.get("Flow"))
    for name in sorted(used - state.report.entries.keys()):
        question_entry(state, name).leave_out(Topic.QUESTION, "Its block is left out.")
    if unused := len(document.questions.keys() - state.report.entries.keys()):
        state.report.entry("Unused questions").change(
            Topic.SETTINGS,
            "Questions in the trash or outside the flow were never shown, so they are not in the "
            f"draft. Your survey has {unused:,}.",
        )


def _report_translations(state: State) -> None:
    document = state.document
    own = text(document.entry.get("SurveyLanguage"))
    translated = {
        language
        for name, given in document.questions.items()
        if name in state.report.entries
        for language in within(given, "Language")
    }
    # Questions from a library bring translations that the survey may never offer.
    offered = within(document.options, "AvailableLanguages").keys() or translated
    if languages := sorted((translated & offered) - {own}):
        detail = (
            f"A study has one language, so these are not offered: {text(', '.join(languages))}."
        )
        state.report.entry("Translations").leave_out(Topic.TRANSLATION, detail)
