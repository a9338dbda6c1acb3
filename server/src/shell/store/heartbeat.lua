-- KEYS: the members. ARGV: this server's place, its run, what it tells the others, its lease in ms.
-- A member is its run (16 digits), the end of its lease (16), and then what it tells.
local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local place, run, member, lease = unpack(ARGV)
local was_listed, others = 0, {}
local listed = redis.call("HGETALL", KEYS[1])
for i = 1, #listed, 2 do
  local entry = listed[i + 1]
  if (tonumber(entry:sub(17, 32)) or 0) <= now then
    redis.call("HDEL", KEYS[1], listed[i])
  elseif listed[i] ~= place then
    others[#others + 1] = entry:sub(33)
  elseif entry:sub(1, 16) == run then
    was_listed = 1
  end
end
redis.call("HSET", KEYS[1], place, run .. string.format("%016d", now + lease) .. member)
redis.call("PEXPIRE", KEYS[1], lease)
return { was_listed, others }
