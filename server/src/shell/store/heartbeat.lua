-- KEYS: the members, and the key that names the last cluster to have sent a heartbeat.
-- ARGV: this server's place, its run, what it tells the others, and its lease in ms.
-- A member is its run (16 digits), the end of its lease (16), and then what it tells.
-- Gives the run that was listed at the place, what the others tell, the time, and whether another
-- cluster uses the store.
local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local place, run, member, lease = unpack(ARGV)
local last_run, others = "", {}
local listed = redis.call("HGETALL", KEYS[1])
for i = 1, #listed, 2 do
  local entry = listed[i + 1]
  if (tonumber(entry:sub(17, 32)) or 0) <= now then
    redis.call("HDEL", KEYS[1], listed[i])
  elseif listed[i] ~= place then
    others[#others + 1] = entry:sub(33)
  else
    last_run = entry:sub(1, 16)
  end
end
redis.call("HSET", KEYS[1], place, run .. string.format("%016d", now + lease) .. member)
redis.call("PEXPIRE", KEYS[1], lease)
local last_cluster = redis.call("GET", KEYS[2]) or KEYS[1]
redis.call("SET", KEYS[2], KEYS[1], "PX", lease)
return { last_run, others, now, last_cluster == KEYS[1] and 0 or 1 }
