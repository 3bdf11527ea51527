local rows, traits, time, frame = ...
local exp, min, max = math.exp, math.min, math.max

assert(jit.status(), "the JIT is off")
-- The choice branches many ways, and the default limits give up on some of its traces.
jit.opt.start("maxtrace=10000", "maxside=1000", "maxmcode=65536", "sizemcode=1024", "maxsnap=2000")

local citizens, chosen = {}, {}
for i = 1, #traits / 3 do
  citizens[i] = {
    health = 0, ammo = 0, danger = 0, allies = 0, coin = 0, home_distance = 0, noise = 0, light = 0,
    bravery = traits[3 * i - 2], diligence = traits[3 * i - 1], warmth = traits[3 * i],
    fear = 20, anger = 20, hunger = 30, fatigue = 30, boredom = 30,
  }
  chosen[i] = 8
end

local function window(center, span, ramp)
  local past = (time / 3600 - center) % 24
  return 0.2 + 0.8 * max(0, min(1, (span / 2 - min(past, 24 - past)) / ramp))
end

-- A table of margins keeps the current choice from branching the trace.
local margins = {}
for current = 0, 8 do
  margins[current] = { 0, 0, 0, 0, 0, 0, 0, 0 }
  margins[current][current + 1] = 2
end

local function tick(offset)
  time = time + frame
  local night, daylight = window(2, 10, 1), window(13, 14, 2)
  local noon, evening = window(12.5, 4, 1), window(20, 6, 1)
  local fear_left, anger_left, hours = 2 ^ (-frame / 30), 2 ^ (-frame / 60), frame / 3600
  for i = 1, #citizens do
    local c, at, margin = citizens[i], (offset + i - 1) * 8, margins[chosen[i]]
    c.health, c.ammo, c.danger, c.allies = rows[at + 1], rows[at + 2], rows[at + 3], rows[at + 4]
    c.coin, c.home_distance, c.noise, c.light = rows[at + 5], rows[at + 6], rows[at + 7], rows[at + 8]
    c.fear, c.anger = c.fear * fear_left, c.anger * anger_left
    c.hunger = min(100, c.hunger + 6 * hours)
    c.fatigue = min(100, c.fatigue + 4 * hours)
    c.boredom = min(100, c.boredom + 10 * hours)

    local alarm, vigour = 1 + exp(-10 * (c.danger - 0.5)), 1 + exp(-0.1 * (c.health - 50))
    local safe, quiet, company = 1 - c.danger, 1 - c.noise, c.allies >= 2 and 1 or 0.1
    local flee = night / alarm * (c.fear + 40 * c.noise - 10 * c.bravery) + margin[1]
    local fight = daylight / vigour * (0.5 * c.anger + 0.2 * c.ammo + 15 * c.bravery) + margin[2]
    local eat = noon * safe * safe * (c.hunger + 0.1 * c.coin + 0.2 * c.boredom) + margin[3]
    local sleep = night * quiet * quiet * (c.fatigue - 10 * c.light + 0.3 * c.boredom) + margin[4]
    local work = daylight * c.light * (40 * c.diligence + 0.3 * c.hunger - 0.2 * c.fatigue) + margin[5]
    local shop = noon * 0.01 * c.coin * (0.5 * c.boredom + 0.4 * c.hunger + 10 * c.light) + margin[6]
    local chat = evening * company * (25 * c.warmth + 0.4 * c.boredom - 0.2 * c.anger) + margin[7]
    local roam = evening * (1 - 0.01 * c.home_distance) * (0.6 * c.boredom + 10 * c.bravery + 0.1 * c.health)
      + margin[8]
    local best = max(flee, fight, eat, sleep, work, shop, chat, roam)
    chosen[i] = best <= 0 and 8
      or best == flee and 0 or best == fight and 1 or best == eat and 2 or best == sleep and 3
      or best == work and 4 or best == shop and 5 or best == chat and 6 or 7
  end
end

return tick, chosen
