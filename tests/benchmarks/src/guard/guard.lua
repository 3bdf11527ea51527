-- The guard with a table for each of its values, which is faster than a table for each guard. It
-- reads the game's tables where they lie, and checks nothing. Time is counted in frames.
local count, game = ...
local min, max = math.min, math.max

assert(jit.status(), "the JIT is off")
-- The choice branches many ways, and the default limits give up on some of its traces.
jit.opt.start("maxtrace=10000", "maxside=1000", "maxmcode=65536", "sizemcode=1024", "maxsnap=2000")

local SECOND = 60
local NOTHING, CHASE, GO, SEARCH, PATROL = 0, 1, 2, 3, 4
local AT_EASE, INVESTIGATING, SEARCHING = 0, 1, 2
local SHOUT, CHALLENGE, SHRUG = 1, 2, 3

local function column()
  local zeros = {}
  for i = 1, count do
    zeros[i] = 0
  end
  return zeros
end

local clock = 0
local alert, escapes, suspicion, tickets = column(), column(), column(), column()
local lead_x, lead_y, lead_z = column(), column(), column()
local exposure, best, plainest = column(), column(), column()
local deed, deed_ticket, quarry = column(), column(), column()
local search_ends, retry_ends = column(), column()
local line, line_ticket, any_cause_ends = column(), column(), column()
local cause_ends, cooldown_ends = { column(), column(), column() }, { column(), column(), column() }

local function give_cause(i, which)
  cause_ends[which][i] = clock + 2 * SECOND
  any_cause_ends[i] = clock + 2 * SECOND
end

local function may_say(i, which)
  return clock < cause_ends[which][i] and clock >= cooldown_ends[which][i] and which
end

local function say(i, which)
  if line[i] ~= NOTHING then
    cooldown_ends[line[i]][i] = clock + 20 * SECOND
  end
  line[i] = which
  line_ticket[i] = 0
  if which ~= NOTHING then
    tickets[i] = tickets[i] + 1
    line_ticket[i] = tickets[i]
  end
end

local function finish(i, ticket, has_failed)
  if ticket == line_ticket[i] then
    return say(i, NOTHING)
  end
  if deed[i] == GO then
    alert[i] = SEARCHING
    if has_failed then
      retry_ends[i] = clock + SECOND
    end
  end
  deed[i] = NOTHING
end

-- An enemy is six numbers: who sees it, its id, its visibility and its position.
local function look(enemies, enemy_count)
  for at = 1, 6 * enemy_count, 6 do
    local i, visibility = enemies[at], enemies[at + 2]
    local score = enemies[at + 1] == quarry[i] and 1.25 * visibility or visibility
    exposure[i] = exposure[i] + visibility
    if score > best[i] then
      best[i] = score
      plainest[i] = at
    end
  end
end

local function advance(seconds)
  for i = 1, count do
    -- It leaks only when nobody is in view; this says so without a branch.
    local leak = 5 * max(0, 1 - exposure[i] * 1e300)
    local rate = 30 * (1 + escapes[i]) * exposure[i] - leak
    suspicion[i] = max(0, min(100, suspicion[i] + rate * seconds))
    exposure[i] = 0
    best[i] = 0
  end
end

local function decide(enemies)
  for i = 1, count do
    if deed[i] == SEARCH and clock >= search_ends[i] then
      deed[i] = NOTHING
      alert[i] = AT_EASE
      escapes[i] = min(2, escapes[i] + 1)
      give_cause(i, SHRUG)
    end
    local at, wanted, target = plainest[i], PATROL, 0
    plainest[i] = 0
    if at > 0 and suspicion[i] >= 60 then
      wanted = CHASE
      target = enemies[at + 1]
      lead_x[i], lead_y[i], lead_z[i] = enemies[at + 3], enemies[at + 4], enemies[at + 5]
      if deed[i] ~= CHASE then
        alert[i] = INVESTIGATING
        give_cause(i, SHOUT)
      end
    elseif alert[i] == INVESTIGATING and clock >= retry_ends[i] then
      wanted = GO
    elseif alert[i] == SEARCHING then
      wanted = SEARCH
    end
    if wanted ~= deed[i] or target ~= quarry[i] then
      deed[i] = wanted
      quarry[i] = target
      tickets[i] = tickets[i] + 1
      deed_ticket[i] = tickets[i]
      search_ends[i] = clock + 15 * SECOND
    end
  end
end

local function speak()
  for i = 1, count do
    if clock < any_cause_ends[i] or line[i] ~= NOTHING then
      local wanted = may_say(i, SHOUT) or may_say(i, CHALLENGE) or may_say(i, SHRUG) or NOTHING
      if wanted ~= line[i] then
        say(i, wanted)
      end
    end
  end
end

local function tick(steps, noise_count, ending_count, enemy_count)
  local noises, endings = game.noises, game.endings
  for at = 1, 4 * noise_count, 4 do
    local i = noises[at]
    lead_x[i], lead_y[i], lead_z[i] = noises[at + 1], noises[at + 2], noises[at + 3]
    alert[i] = INVESTIGATING
    give_cause(i, CHALLENGE)
  end
  for at = 1, 3 * ending_count, 3 do
    finish(endings[at], endings[at + 1], endings[at + 2] == 1)
  end
  clock = clock + steps
  look(game.enemies, enemy_count)
  advance(steps / SECOND)
  decide(game.enemies)
  speak()
end

local function orders(i)
  return deed[i], deed_ticket[i], quarry[i], lead_x[i], lead_y[i], line[i], line_ticket[i]
end

return tick, orders
