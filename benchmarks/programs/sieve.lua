-- Tables, strings, sorting, errors and coroutines.
local composite, primes = {}, {}
for n = 2, 20000 do
  if not composite[n] then
    primes[#primes + 1] = string.format("%x", n):reverse()
    for multiple = n * n, 20000, n do composite[multiple] = true end
  end
end
table.sort(primes)
print(table.concat(primes, " "):upper():gsub("%a+", string.len))
print(pcall(error, "caught"))
for value in coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i) end end) do print(value) end
