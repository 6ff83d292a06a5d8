"""Writing down a decision that is already made. An agent can only propose that."""

from collections.abc import Sequence

import msgspec

from byway.core import items
from byway.core.actors import require_person
from byway.core.blobs import short_hash
from byway.core.errors import InvalidInput, NotFound, Refused
from byway.core.record import Suggestion
from byway.core.text import one_line, shorten
from byway.decisions import card, slugs, stubs
from byway.decisions.evidence import project_path
from byway.decisions.files import team_records
from byway.decisions.files.folder import DecisionFolder, next_version
from byway.decisions.files.templating import render
from byway.documents.decision_records import Decision, read_decisions, standing_now
from byway.documents.outline import as_block, plain
from byway.documents.tree import FileTree
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.project.launch import own_command


class Made(msgspec.Struct, kw_only=True):
    """`origin` is the inbox item in which it was decided, and `rejected` rules the title out."""

    title: str
    decision: str
    reason: str = ""
    context: str = ""
    files: list[str] = []
    supersedes: str = ""
    origin: str = ""
    rejected: bool = False


def describe(
    desk: Desk,
    title: str = "",
    *,
    decision: str = "",
    reason: str = "",
    context: str = "",
    files: Sequence[str] = (),
    supersedes: str = "",
    origin: str = "",
) -> Made:
    """What is given wins over what the item `origin` says."""
    made = _from_item(lookup.find(desk, origin)) if origin else Made(title="", decision="")
    title, decision, reason = one_line(title), decision.strip(), reason.strip()
    if made.rejected and (title or decision):  # the person's own statement of what holds
        made.rejected, made.decision = False, ""
    made.title = title or (one_line(decision) if origin and not made.decision else made.title)
    if not made.title:
        raise InvalidInput("Nothing says what was decided.", "Give it in a line, or --from ID.")
    slugs.slugify(made.title)
    made.reason, made.context = reason or made.reason, context.strip() or made.context
    made.decision = decision or made.decision or made.title
    if made.reason and (made.rejected or made.decision == made.title):
        # Agents are shown the decision, which would tell them no more than the title does.
        made.decision, made.reason = f"{made.decision.rstrip('.')}. {made.reason}", ""
    try:
        made.files = [project_path(FileTree(desk.project.root), path) for path in files]
    except ValueError as error:
        raise InvalidInput(f"--file {error}.", "Give a path in the project.") from None
    if supersedes:
        made.supersedes = slugs.find(read_decisions(desk.project.root), supersedes).slug
    return made


def record(desk: Desk, made: Made) -> Decision:
    """Write the record. Running it again changes nothing, but finishes what a crash left."""
    require_person(desk.actor, "confirm a decision")
    folder, slug = DecisionFolder(desk), slugs.slugify(made.title)
    with folder.lock():
        card.require_personal_accept(desk, slug)
        written, old = _existing(folder, made)
        origin = f", from the inbox item {made.origin}" if made.origin else ""
        content = team_records.Content(
            title=made.title,
            problem=made.context,
            chosen=made.decision,
            why=made.reason,
            rejected=made.rejected,
            files=made.files,
            signature=f"It was already decided. Recorded by {folder.actor}{origin}.",
        )
        if not written and (team := team_records.destination(folder.root, old)):
            written = team_records.write(folder.root, team, content, folder.today, old)
        written = written or _write_own(folder, old.slug if old else slug, content, old)
        if not written.in_team_folder:
            stubs.announce(folder, folder.mark_earlier(written), "decision-recorded")
        elif old:
            folder.supersede(old, written)
    card.withdraw(desk, slug, f"Recorded in {written.path}.")
    return written


def propose(desk: Desk, made: Made) -> Suggestion:
    """Put it in the inbox, where the person's accept records it."""
    written, old = _existing(DecisionFolder(desk), made)
    if written:
        raise Refused(f"It is recorded already, in {written.path}.", "Nothing more is needed.")
    slug = slugs.slugify(made.title)
    key = short_hash(msgspec.json.encode(made), 12)
    command = ("-C", str(desk.project.root), "decisions", "record", "--proposal", key)
    details = {
        "Title": made.title,
        "Decision": made.decision,
        "Context": made.context,
        "Constrains": ", ".join(made.files),
        "Supersedes": old.path if old else "",
        "Decided in": made.origin,
    }
    closing = "Accepting writes it down as a decision that was made without an evaluation."
    draft = {
        "type": "architecture",
        "title": shorten(f"Record the decision: {made.title}", 100),
        "description": f"{shorten(made.decision, 800)}\n{closing}",
        "snooze_key": f"record:{slug}:{key}",
        "action": {"type": "run-command", "command": own_command(*command), "reversible": False},
        "display": {"action_button_text": "Record"},
        "rationale": {
            "why": made.reason or "No reason was given.",
            "evidence": [f"{name}: {text}" for name, text in details.items() if text],
        },
        "metadata": {**card.metadata(desk, slug), card.PROPOSAL: msgspec.to_builtins(made)},
    }
    return card.file(desk, slug, draft)


def proposed(desk: Desk, key: str) -> Made:
    """The text stays in the item, so that none of it passes through a shell."""
    for each in desk.store.from_source(card.SOURCE, ("pending", "accepted", "in-progress")):
        if each.get("snooze_key", "").endswith(f":{key}") and card.PROPOSAL in each["metadata"]:
            return msgspec.convert(dict(each["metadata"])[card.PROPOSAL], Made)
    raise NotFound(f"No proposal {key!r} is waiting.", "Accept its item in `byway review`.")


def _from_item(item: Suggestion) -> Made:
    response, name = item.get("user_response", {}), item["suggestion_id"]
    if items.is_question(item) and response.get("answer"):
        question = item["action"].get("question") or item["title"]
        more = item["description"] if item["description"] != question else ""
        answer = response["answer"]
        return Made(
            title=slugs.titled(question, answer) if len(answer) <= 60 else one_line(question),
            decision=answer,
            context=f"{question}\n\n{more}".strip(),
            origin=name,
        )
    if item["status"] == "rejected" and not items.is_question(item):
        return Made(
            title=item["title"],
            decision="Ruled out.",
            reason=response.get("notes", ""),
            context=item["description"],
            origin=name,
            rejected=True,
        )
    raise Refused(
        f"{name} is neither an answered question nor a rejected item.",
        "Answer or reject it first, or state the decision without --from.",
    )


def _existing(folder: DecisionFolder, made: Made) -> tuple[Decision | None, Decision | None]:
    """This very record, if it is written already, and the one that it replaces."""
    decisions = read_decisions(folder.root)
    same = slugs.same_problem(decisions, made.title)
    old = slugs.find(decisions, made.supersedes) if made.supersedes else None
    for slug in {each.slug for each in (same, old) if each} & {*folder.under_way()}:
        raise Refused(
            f"{slug} is being evaluated.",
            f"Confirm it, or drop it first with `byway decide abandon {slug}`.",
        )
    if same and same.is_settled and same.marked_unevaluated and _says(same, made):
        return same, None if old is same else old
    if old and (now := standing_now(old, decisions)) is not old:
        raise Refused(f"{old.slug} is superseded already.", f"Pass --supersedes {now.slug}.")
    if same and same.is_settled and same is not old:
        raise Refused(
            f"{same.slug} is {same.status} already: {same.outcome}",
            f"Pass --supersedes {same.slug} to replace it, or give this one another title.",
        )
    is_open = same and same.is_recorded and same.standing != "superseded"
    return None, old or (same if is_open else None)


def _says(decision: Decision, made: Made) -> bool:
    text = plain("\n".join(decision.outline.lines))
    whole = plain(as_block(made.decision.partition("\n\n")[0]))
    parts = (made.decision, made.reason, made.context, *made.files)
    chosen = plain(decision.outline.text("decision outcome", "decision").partition("\n\n")[0])
    return chosen == whole and all(plain(as_block(part)) in text for part in parts)


def _write_own(
    folder: DecisionFolder, slug: str, content: team_records.Content, old: Decision | None
) -> Decision:
    version, name = next_version(old or folder.read(slug))
    text = render("recorded", it=content, slug=slug, date=folder.today, version=version)
    folder.log(slug, "decision-recorded", content.signature)
    return folder.publish(slug, name, version, text)
