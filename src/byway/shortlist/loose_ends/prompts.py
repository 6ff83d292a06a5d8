"""The wording of the two prompts. Replies and project text enter only inside envelopes."""

from byway.shortlist.prompts import DATA_RULE

READER = f"""\
You read what coding agents told a project's maintainer, to rescue work that was mentioned and \
then forgotten. {DATA_RULE}"""

READ = """\
Here are sessions, each in order. An `agent` part is the reply with which the agent ended a turn. \
A `person` part is the start of what the maintainer typed before it.

{sessions}
List the loose ends: specific work on this project that an agent's reply mentions and leaves \
undone. Read each reply to its end, since they often hide in a closing note. Typical ones:
- a bug, a failing or flaky test, or a warning that it calls unrelated or there already;
- a part of the task that it skipped, stubbed, worked around or put off;
- a step that it leaves to a person and the work depends on, such as adding a secret;
- a gap, a risk or a limit that it admits in what it built;
- the same fault in another place, or code or documents that are now out of date;
- a review's finding, or an offer of a specific further change, that got no answer.

Leave out:
- what a later turn does, what the maintainer turns down, and what is said to be in a tracker;
- the session's own next step, such as to commit, push, restart, try it out or carry out the plan;
- choices that were laid out for the maintainer, general advice, and wishes for new features;
- trouble with one machine or one sitting.

Most replies have none, and an empty list is a good answer. Give each piece of work once, with:
- quote: the one unbroken passage of the agent's reply that mentions it, copied exactly, of under \
400 characters. Quotes are checked, and an entry whose quote is not found is discarded.
- title: an imperative phrase of under 100 characters.
- description: what is wrong or missing, and where, for someone who never saw the session. Name \
the files, functions and tests that the session names, and add no fact of your own."""

CHECKER = f"""\
You decide whether something that a coding agent once mentioned still deserves a place in the \
inbox of the project's maintainer. {DATA_RULE}"""

CHECK = """\
Here is what is known today: decisions and inbox items, passages of today's code, and commits and \
replies that came later. The loose end comes last.

{evidence}{aside}
Look at today's code, since the agent may have been wrong and much may have changed. {branch}Give \
a one-sentence reason that says what you found there, and then your finding:
- "done": it has been dealt with, or the code that it is about is gone.
- "untrue": the code shows that the agent was mistaken.
- "declined": the maintainer turned it down, in any wording, or a decision rules it out.
- "repeat": the same work is in the inbox, or among the other loose ends that are listed.
- "trifle": it is too vague to act on, or the maintainer would not care to have it done.
- "open": none of these. A small fault that is real is open.

Then give:
- anchor: where the work would start today, as a path or `path:line`, or an empty string.
- category: the kind of work."""

UNMERGED = """\
The session's branch is not merged into this code, so what is missing here may well be there. """
