-- Drives `temperament lsp` from Neovim's own client, set up as docs/editors.md says.
-- Usage: nvim --clean --headless -l session.lua MANUAL

local TIMEOUT = 30000

---@param actual any
---@param expected any
local function same(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

---@param what string
---@param condition fun(): boolean
local function await(what, condition)
  if not vim.wait(TIMEOUT, condition, 10) then
    error(("timed out waiting for %s: %s"):format(what, vim.inspect(vim.diagnostic.get())), 2)
  end
end

---@param buffer integer
---@return string[]
local function codes(buffer)
  return vim.tbl_map(function(found)
    return found.code
  end, vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR }))
end

---@param buffer integer
---@param expected string[]
local function await_errors(buffer, expected)
  await(vim.inspect(expected), function()
    return vim.deep_equal(codes(buffer), expected)
  end)
end

--- Puts the cursor on the first character of `text` in the current buffer.
---@param text string
local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "cW") > 0, text)
end

--- Sends a request about the cursor's place.
---@param method string
---@param extra table?
---@return any
local function ask(method, extra)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local answer = assert(client:request_sync(method, vim.tbl_extend("force", params, extra or {}), TIMEOUT, 0))
  assert(not answer.err, vim.inspect(answer.err))
  return answer.result
end

---@param all table[]
---@param key string
---@return any[]
local function pluck(all, key)
  return vim.tbl_map(function(item)
    return item[key]
  end, all)
end

local manual = table.concat(vim.fn.readfile(arg[1]), "\n")
assert(loadstring(manual:match("```lua\n(.-)```")))()
vim.cmd("filetype on")

local root = vim.fn.tempname() .. "/my game é"
vim.fn.mkdir(root .. "/.git", "p")
vim.fn.chdir(root)
vim.fn.writefile({
  "event rocket_hit",
  "action flee, attack(foes)",
  "sense foes { distance: 0.., threat: 0.. }",
  "archetype Beast {",
  "  /// Rises when it is hurt.",
  "  tank fear { leak 2 per s }",
  '  rain from "rain.csv"',
  "  motive attack for f in foes { term f.threat }",
  "  decide first { flee, attack }",
  "  motive flee { when fear > 50 }",
  "}",
}, "beast.npc")
vim.fn.writefile({ "event;Fear", "rocket hit;70 %" }, "rain.csv")
vim.fn.writefile({
  'import "beast.npc"\r',
  "archetype Wolf extends Beast {\r",
  "  valve fear = 80%\r",
  "}\r",
  'test "🐺🐺 é" { spawn Wolf, expect feer == 0 }\r',
}, "wolf.npc")

vim.cmd.edit("wolf.npc")
local wolf = vim.api.nvim_get_current_buf()
same(vim.bo.fileformat, "dos")

-- An error is in the right place after emoji, on a CRLF line, and its quick fix mends it.
await_errors(wolf, { "unknown-name" })
local typo = vim.diagnostic.get(wolf)[1]
same(vim.api.nvim_buf_get_text(wolf, typo.lnum, typo.col, typo.end_lnum, typo.end_col, {}), { "feer" })
go_to("feer")
vim.lsp.buf.code_action({ apply = true })
await_errors(wolf, {})
same(vim.api.nvim_get_current_line(), 'test "🐺🐺 é" { spawn Wolf, expect fear == 0 }')

go_to("fear ==")
local hover = ask("textDocument/hover").contents.value
for _, part in ipairs({ "Rises when it is hurt.", "Inherited from `Beast`", "0..100" }) do
  assert(hover:find(part, 1, true), hover)
end
same(#ask("textDocument/references", { context = { includeDeclaration = true } }), 5)
same(pluck(ask("textDocument/documentSymbol"), "name"), { "Wolf", "🐺🐺 é" })

vim.lsp.buf.definition()
await("the definition", function()
  return vim.fn.expand("%:t") == "beast.npc" and #vim.lsp.get_clients({ bufnr = 0 }) == 1
end)
local beast = vim.api.nvim_get_current_buf()
same(vim.api.nvim_win_get_cursor(0), { 6, 7 })

-- Unsaved text in one file shows its effect in another, and a half-written line still completes.
vim.api.nvim_buf_set_lines(beast, 5, 6, true, { "  tank dread" })
await_errors(wolf, { "unknown-name", "unknown-name" })
vim.api.nvim_buf_set_lines(beast, 5, 6, true, { "  tank fear { leak 2 per s }" })
vim.api.nvim_buf_set_lines(beast, 7, 8, true, { "  motive attack for f in foes { term f. }" })
await_errors(wolf, {})
vim.fn.cursor(8, 40)
same(pluck(ask("textDocument/completion"), "label"), { "distance", "threat" })

vim.api.nvim_buf_set_lines(beast, 7, 8, true, { "motive attack for f in foes{term   f.threat}" })
vim.lsp.buf.format({ timeout_ms = TIMEOUT })
same(vim.fn.getline(8), "  motive attack for f in foes { term f.threat }")

-- The editor watches no files for us, and yet a sheet's errors follow the disk.
local function sheet_errors()
  return codes(vim.fn.bufnr("rain.csv", true))
end
vim.fn.writefile({ "event;Fear", "rocket hit;lots" }, "rain.csv")
await("the sheet's error", function()
  return vim.deep_equal(sheet_errors(), { "bad-table" })
end)
vim.fn.writefile({ "event;Fear", "rocket hit;70 %" }, "rain.csv")
await("the sheet to be mended", function()
  return #sheet_errors() == 0
end)

-- A rename finds its cell below a title that isn't saved yet.
vim.cmd.edit("rain.csv")
await("the sheet to be attached", function()
  return #vim.lsp.get_clients({ bufnr = 0 }) == 1
end)
vim.api.nvim_buf_set_lines(0, 0, 0, true, { "Wolf moods" })
vim.cmd("hide buffer " .. beast)

go_to("fear {")
vim.lsp.util.apply_workspace_edit(ask("textDocument/rename", { newName = "dread" }), "utf-16")
vim.cmd("silent wall")
go_to("dread {")
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title:find("renamed", 1, true) ~= nil
  end,
})
await("the `renamed` line", function()
  return vim.fn.getline("$") == "renamed fear to dread"
end)
vim.cmd("silent wall")
same(vim.fn.readfile("rain.csv"), { "Wolf moods", "event;dread", "rocket hit;70 %" })
same(vim.fn.readfile("wolf.npc", "b")[5], 'test "🐺🐺 é" { spawn Wolf, expect dread == 0 }\r')
local tested = vim.system({ "temperament", "test" }, { cwd = root }):wait(TIMEOUT)
assert(tested.code == 0, tested.stdout .. tested.stderr)

local client = vim.lsp.get_clients()[1]
client:stop()
await("the server to exit", function()
  return #vim.lsp.get_clients() == 0
end)
io.write("the Neovim session passed\n")
