// Connects OpenCode to Byway: adds its MCP server, and passes events to its hook.
import { execFile } from "node:child_process"
import { watchFile } from "node:fs"

const BYWAY = "byway"
const HOOK = "byway-hook"
const CLAIM = "byway --as user*"
const WAKE_STATUS = 2
// With these commands, OpenCode's client stops listening when the turn ends.
const attended = !process.argv.slice(2).some((word) => word === "run" || word === "acp")

// Whatever goes wrong, the agent goes on as if there were nothing to say.
function runHook(payload) {
  return new Promise((resolve) => {
    const child = execFile(HOOK, ["opencode"], { timeout: 10_000, windowsHide: true }, (error, out, err) => {
      try {
        resolve(error?.code === WAKE_STATUS ? { context: err } : JSON.parse(out))
      } catch {
        resolve({})
      }
    })
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  }).catch(() => ({}))
}

// The last rule that matches wins. A key of its own leaves the person's rules as they are.
function withClaimRule(permission) {
  const rules = typeof permission === "string" ? { "*": permission } : { ...permission }
  const noShell = (rules.bash ?? rules["*"]) === "deny"
  return noShell ? rules : { ...rules, "bash*": { [CLAIM]: "ask" } }
}

export const Byway = async ({ client, directory }) => {
  const sessions = new Map()
  const created = new Set()
  let hasRule = false
  let bell = ""
  let latest // the session that was last given a prompt

  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => ({}))
      const parent = found.data?.parentID && (await sessionOf(found.data.parentID))
      if (!sessions.has(id)) sessions.set(id, { id, root: parent?.root ?? id, isChild: Boolean(parent) })
    }
    return sessions.get(id)
  }

  async function send(name, session, fields = {}) {
    const reply = await runHook({
      hook_event_name: name,
      session_id: session.root,
      ...(session.isChild && { agent_id: session.id, agent_type: session.agent ?? "agent" }),
      cwd: directory,
      process: process.pid,
      tokens: session.tokens,
      window: session.window,
      attended,
      ...fields,
    })
    if (reply.notice) {
      client.tui.showToast({ body: { message: reply.notice, variant: "info", duration: 15_000 } }).catch(() => {})
    }
    if (reply.watch && !bell) {
      bell = reply.watch
      watchFile(bell, { persistent: false, interval: 500 }, () => {
        if (latest?.idle) carryOn("FileChanged", latest, { file_path: bell })
      })
    }
    return reply
  }

  async function carryOn(name, session, fields) {
    const { context } = await send(name, session, { reaches_model: true, ...fields })
    if (!context) return
    const body = { agent: session.agent, model: session.model, parts: [{ type: "text", text: context, synthetic: true }] }
    await client.session.promptAsync({ path: { id: session.id }, body }).catch(() => {})
  }

  return {
    config: async (config) => {
      config.mcp = { byway: { type: "local", command: [BYWAY, "mcp"] }, ...config.mcp }
      config.permission = withClaimRule(config.permission)
      for (const agent of Object.values(config.agent ?? {})) {
        if (agent?.permission) agent.permission = withClaimRule(agent.permission)
      }
      hasRule = true
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.BYWAY_OPENCODE_SESSION = (await sessionOf(sessionID)).root
    },

    "chat.params": async ({ sessionID, agent, model }) => {
      const session = await sessionOf(sessionID)
      if (agent === session.agent) session.window = model.limit?.input || model.limit?.context
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID)
      const isFirst = !session.agent
      Object.assign(session, { agent: message.agent, model: message.model, idle: false, failed: false })
      if (!session.isChild) latest = session
      if (!parts.length) return
      const source = created.delete(sessionID) ? "startup" : "resume"
      const names = session.isChild ? ["SubagentStart"] : [...(isFirst ? ["SessionStart"] : []), "UserPromptSubmit"]
      for (const name of names) {
        const { context } = await send(name, session, { reaches_model: true, source })
        // Parts are kept in the order of their ids.
        const id = `${parts.at(-1).id}z`
        if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true })
      }
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!/byway/i.test(tool === "bash" ? args?.command : tool)) return
      const fields = { tool_name: tool, tool_input: args, has_rule: hasRule }
      const { deny } = await send("PreToolUse", await sessionOf(sessionID), fields)
      if (deny) throw new Error(deny)
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const isFromServer = Array.isArray(result?.content)
      const fields = { tool_name: tool, tool_input: args, reaches_model: isFromServer || typeof result?.output === "string" }
      const { context } = await send("PostToolUse", await sessionOf(sessionID), fields)
      // A server's long result has yet to be cut at its end.
      if (context && isFromServer) result.content.unshift({ type: "text", text: context })
      else if (context) result.output += `\n\n${context}`
    },

    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const reply = await send("PreCompact", await sessionOf(sessionID))
      if (reply.summary_brief) context.push(reply.summary_brief)
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") created.add(properties.info.id)
      const session = sessions.get(properties?.sessionID ?? properties?.info?.sessionID)
      if (!session) return
      if (type === "message.updated" && properties.info.tokens?.total) {
        session.tokens = properties.info.summary ? 0 : properties.info.tokens.total
      } else if (type === "session.error") {
        session.failed = true
      } else if (type === "session.idle" && !session.idle) {
        session.idle = true
        // A subagent's result has gone to its parent, and a turn that was interrupted stays so.
        const reaches_model = attended && !session.isChild && !session.failed
        await carryOn(session.isChild ? "SubagentStop" : "Stop", session, { reaches_model })
      }
    },
  }
}
