-- KEYS: the entry. ARGV: the fields of a claim, and an entry's life in seconds.
-- An entry is its owner (16 digits), and then the places that are left.
local owner, places, takes, replaces, life = unpack(ARGV)
local entry = redis.call("GET", KEYS[1])
if entry and entry:sub(1, 16) ~= replaces then
  owner, places = entry:sub(1, 16), tonumber(entry:sub(17)) or 1
  if takes == "0" then
    return owner
  end
end
if places - takes > 0 then
  redis.call("SET", KEYS[1], owner .. (places - takes), "EX", life)
else
  redis.call("DEL", KEYS[1])
end
return owner
