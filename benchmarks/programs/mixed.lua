-- So many rounds of allocation, calls, arithmetic, strings and sorting. Each leaves only garbage.
local function tree(depth)
  if depth == 0 then return {} end
  return { left = tree(depth - 1), right = tree(depth - 1) }
end

local function size(node)
  return node.left and 1 + size(node.left) + size(node.right) or 1
end

local function primes(limit)
  local composite, found = {}, {}
  for n = 2, limit do composite[n] = false end
  for n = 2, limit do
    if not composite[n] then
      found[#found + 1] = n
      for multiple = n * n, limit, n do composite[multiple] = true end
    end
  end
  return found
end

local function orbit(steps)
  local x, y, dx, dy = 1.0, 0.0, 0.0, 1.0
  for _ = 1, steps do
    local pull = 0.001 / math.sqrt(x * x + y * y) ^ 3
    dx, dy = dx - x * pull, dy - y * pull
    x, y = x + dx * 0.001, y + dy * 0.001
  end
  return x
end

for round = 1, tonumber(arg[1]) do
  local words = {}
  for i, prime in ipairs(primes(40000)) do words[i] = string.format("%x", prime * round):reverse() end
  table.sort(words, function(a, b) return a > b end)
  local _, runs = table.concat(words, " "):gsub("%a+", string.upper)
  print(size(tree(13)), runs, string.format("%.3f", orbit(40000)))
end
