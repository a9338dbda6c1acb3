// Carom: a deterministic duel, a space for other top-down games, and rollback netcode for both.
//
// - A call that can fail gives a CaromStatus, and carom_last_error() says why it failed.
// - A null pointer is refused, except that the `_free` functions ignore one.
// - Lengths are fixed point, with CAROM_ONE to a unit. Speeds are lengths a tick.
// - Seats count from 0. Text is UTF-8, and the `count` of one that is written includes its NUL.
// - A call with `buffer`, `capacity` and `count` always sets `count` to the number of items that
//   there are. If they do not fit, it writes none and gives CAROM_STATUS_SHORT_BUFFER. The buffer
//   may be null when its capacity is 0.
// - What a call writes must not overlap what it reads through another pointer.
// - Objects are independent of each other, and each may be used by one thread at a time.

#ifndef CAROM_H
#define CAROM_H

// Generated from the Rust source by: UPDATE_HEADER=1 cargo test -p carom-capi --test generated

#include <stddef.h>
#include <stdint.h>

// One arena unit, in fixed point.
#define CAROM_ONE (1 << 20)

// Steps in one second of play.
#define CAROM_TICKS_PER_SECOND 60

// The most seats in a match.
#define CAROM_MAX_SEATS 8

// The most bytes in a datagram that a client sends.
#define CAROM_MAX_DATAGRAM 548

// The most events that a game of your own may give in one step.
#define CAROM_MAX_EVENTS 256

// The result of a call. A call that fails changes no object.
enum CaromStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  CAROM_STATUS_OK = 0,
  // A pointer was null.
  CAROM_STATUS_NULL_POINTER = 1,
  // An argument was out of range, or the object is not of the kind that the call is for.
  CAROM_STATUS_BAD_ARGUMENT = 2,
  // The buffer cannot hold all the items.
  CAROM_STATUS_SHORT_BUFFER = 3,
  // Some text is not valid, such as rules, a name or a stored world.
  CAROM_STATUS_BAD_TEXT = 4,
  // An edit or a claim would break a rule or a limit, or what was asked for is not there.
  CAROM_STATUS_REFUSED = 5,
  // A bug in Carom. Free the objects that the call was given.
  CAROM_STATUS_PANIC = 6,
  // A replay is damaged, is of another game, or does not give its own result.
  CAROM_STATUS_BAD_REPLAY = 7,
  // A callback of your game failed. Free the client or the replay.
  CAROM_STATUS_GAME_FAILED = 8,
  // The system gave no random numbers, or no thread.
  CAROM_STATUS_SYSTEM = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromStatus CaromStatus;
#else
typedef int32_t CaromStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What decided a match.
enum CaromDecision
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Nothing yet.
  CAROM_DECISION_UNDECIDED,
  // A ship's health reached 0.
  CAROM_DECISION_KNOCKOUT,
  // The time limit was reached.
  CAROM_DECISION_TIME,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromDecision CaromDecision;
#else
typedef uint8_t CaromDecision;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What happened to a bullet.
enum CaromEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It began its flight.
  CAROM_EVENT_KIND_FIRE,
  // It rebounded from a wall.
  CAROM_EVENT_KIND_BOUNCE,
  // It met a wall with no bounce left, and ended.
  CAROM_EVENT_KIND_EXPIRE,
  // It struck its owner's rival, and ended.
  CAROM_EVENT_KIND_HIT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromEventKind CaromEventKind;
#else
typedef uint8_t CaromEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What ended a match.
enum CaromEnding
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The game reached its outcome.
  CAROM_ENDING_DECIDED,
  // Those who rank last left, or were away for too long.
  CAROM_ENDING_TIMEOUT,
  // A player's game differed from the others'.
  CAROM_ENDING_FOUL,
  // The games differed and no majority agreed. There is no result.
  CAROM_ENDING_DESYNC,
  // All went away, or the server stopped. There is no result.
  CAROM_ENDING_ABANDONED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromEnding CaromEnding;
#else
typedef uint8_t CaromEnding;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where a client stands.
enum CaromStage
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The server has not answered yet.
  CAROM_STAGE_CONNECTING,
  // Waiting for other players, or for a match to watch.
  CAROM_STAGE_WAITING,
  // The match is about to start.
  CAROM_STAGE_COUNTDOWN,
  // The match is running.
  CAROM_STAGE_PLAYING,
  // The match waits for a player whose inputs have stopped.
  CAROM_STAGE_PAUSED,
  // The match goes on without this player, who is catching up.
  CAROM_STAGE_ABSENT,
  // The server has gone quiet during a match, or is sending what was missed.
  CAROM_STAGE_RECONNECTING,
  // The match is over, and has a verdict.
  CAROM_STAGE_ENDED,
  // The session is over, with no verdict.
  CAROM_STAGE_FAILED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromStage CaromStage;
#else
typedef uint8_t CaromStage;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why a client has hung up. The status text has the details.
enum CaromFailure
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It has not.
  CAROM_FAILURE_NONE,
  // The server's name was not found, or there is no socket to be had.
  CAROM_FAILURE_BAD_ADDRESS,
  // Nothing ever answered.
  CAROM_FAILURE_NO_SERVER,
  // The server has been gone for too long.
  CAROM_FAILURE_SERVER_LOST,
  // The server does not hold the key that was asked for.
  CAROM_FAILURE_WRONG_KEY,
  // The server speaks another version of the protocol.
  CAROM_FAILURE_VERSION,
  // The server no longer knows the ticket's match. Forget the ticket.
  CAROM_FAILURE_UNKNOWN_TICKET,
  // The player was removed from the match, because their game differed from the others'.
  CAROM_FAILURE_REMOVED,
  // The server said no for another reason.
  CAROM_FAILURE_REFUSED,
  // The game would not start from the match's setup.
  CAROM_FAILURE_SETUP,
  // The player left.
  CAROM_FAILURE_LEFT,
  // Any other cause.
  CAROM_FAILURE_OTHER,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromFailure CaromFailure;
#else
typedef uint8_t CaromFailure;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whether the same players can play again.
enum CaromRematch
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The match is not over, or too few are here.
  CAROM_REMATCH_UNAVAILABLE,
  // Nobody has asked.
  CAROM_REMATCH_OPEN,
  // We have asked. It starts once all who are here have.
  CAROM_REMATCH_ASKED,
  // Another player has asked.
  CAROM_REMATCH_OFFERED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromRematch CaromRematch;
#else
typedef uint8_t CaromRematch;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How sure an event is.
enum CaromCertainty
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It follows from a guess at others' inputs. One of the other two comes later.
  CAROM_CERTAINTY_PREDICTED,
  // It happened, and is never taken back.
  CAROM_CERTAINTY_CONFIRMED,
  // It was predicted, and did not happen.
  CAROM_CERTAINTY_CANCELLED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromCertainty CaromCertainty;
#else
typedef uint8_t CaromCertainty;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of wall, and what their points mean.
enum CaromShapeKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Its sides follow the axes. The points are the bottom left and top right corners.
  CAROM_SHAPE_KIND_BOX,
  // The point is the centre.
  CAROM_SHAPE_KIND_DISC,
  // All that lies within the radius of the line through the points.
  CAROM_SHAPE_KIND_LINE,
  // The points are the corners.
  CAROM_SHAPE_KIND_POLYGON,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromShapeKind CaromShapeKind;
#else
typedef uint8_t CaromShapeKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of thing that can be met.
enum CaromThingKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Nothing was met.
  CAROM_THING_KIND_NOTHING,
  // The field's edge.
  CAROM_THING_KIND_EDGE,
  // A wall.
  CAROM_THING_KIND_WALL,
  // A body.
  CAROM_THING_KIND_BODY,
  // A bullet.
  CAROM_THING_KIND_BULLET,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromThingKind CaromThingKind;
#else
typedef uint8_t CaromThingKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What met what.
enum CaromSpaceEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The bullet rebounded from a wall or the edge.
  CAROM_SPACE_EVENT_KIND_BOUNCE,
  // The bullet met a wall or the edge with no bounce left, and ended.
  CAROM_SPACE_EVENT_KIND_EXPIRE,
  // The bullet struck a body, and ended.
  CAROM_SPACE_EVENT_KIND_HIT,
  // The bullet entered a body that it senses, and flies on.
  CAROM_SPACE_EVENT_KIND_PASS,
  // The body could not move in full.
  CAROM_SPACE_EVENT_KIND_BUMP,
  // The body overlapped one that it senses. It is reported in every such step.
  CAROM_SPACE_EVENT_KIND_TOUCH,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum CaromSpaceEventKind CaromSpaceEventKind;
#else
typedef uint8_t CaromSpaceEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Plays one seat. The same seed and the same worlds give the same inputs on every machine.
typedef struct CaromBot CaromBot;

// A player or spectator at a server. When its connection is lost it dials again, and takes its
// seat back. No call on it blocks.
typedef struct CaromClient CaromClient;

// Counts a hit only when both sides have claimed it, whatever the order of their messages.
typedef struct CaromLedger CaromLedger;

// A field that is centred on the origin and closed on all sides, and the walls in it.
typedef struct CaromMap CaromMap;

// Gathers the walls of a map.
typedef struct CaromMapBuilder CaromMapBuilder;

// A recorded match, at one of its ticks.
typedef struct CaromReplay CaromReplay;

// Validated rules.
typedef struct CaromRules CaromRules;

// Walls, round bodies and bouncing bullets with no rules, and the events of its latest step.
typedef struct CaromSpace CaromSpace;

// A match, and the events of its latest step.
typedef struct CaromWorld CaromWorld;

// One seat's controls for one tick, in arena coordinates.
typedef struct {
  // Moves and turns the ship. Each part is from -120 to 120, where 120 means 1.
  int8_t stick[2];
  // The direction of a shot. Zero means the way the ship faces.
  int8_t aim[2];
  // Not 0 while the trigger is held.
  uint8_t fire;
} CaromInput;

// A point or a displacement, with `CAROM_ONE` to a unit. x points right and y up.
typedef struct {
  // Rightward.
  int32_t x;
  // Upward.
  int32_t y;
} CaromVec2;

// A bullet to launch. `carom_world_shot` gives an ordinary one to start from.
typedef struct {
  // Where it starts, clear of every wall.
  CaromVec2 at;
  // How far it flies in a tick: at most 2 units.
  CaromVec2 velocity;
  // Health that it takes, up to 10,000.
  uint16_t damage;
  // Wall contacts that it survives.
  uint8_t bounces;
} CaromShot;

// Names a bullet, the same on every machine and after any rollback.
typedef struct {
  // How many ticks had run when it was fired.
  uint32_t fired;
  // How many bullets its seat had already launched in that tick.
  uint16_t index;
  // Whose it is.
  uint8_t seat;
} CaromBulletId;

// How a match ended, if it has.
typedef struct {
  // The tick after the deciding step, or 0.
  uint32_t tick;
  // What decided it.
  CaromDecision decision;
  // The winner's seat, or -1 for a draw or an undecided match.
  int8_t winner;
} CaromOutcome;

// What both sides agree on.
typedef struct {
  // Health by seat, after every agreed hit.
  uint16_t health[2];
  // How many hits that counts.
  uint32_t agreed;
  // How many claims the other side can no longer match.
  uint32_t disputed;
  // The outcome, once no claim that is still to come can change it.
  CaromOutcome outcome;
} CaromScore;

// The sizes in some rules.
typedef struct {
  // The top right corner of the arena, whose centre is the origin.
  CaromVec2 half_arena;
  // The radius of both ships.
  int32_t ship_radius;
  // The radius of every bullet.
  int32_t bullet_radius;
  // The most bullets that can be live, over both seats.
  uint32_t max_bullets;
  // A new ship's health.
  uint16_t health;
} CaromSizes;

// A box whose sides follow the axes.
typedef struct {
  // The bottom left corner.
  CaromVec2 min;
  // The top right corner.
  CaromVec2 max;
} CaromWall;

// Something that happened in a step. Fields that do not belong to its kind are 0.
typedef struct {
  // The world's tick after that step.
  uint32_t tick;
  // The bullet.
  CaromBulletId bullet;
  // Where the bullet's centre was.
  CaromVec2 at;
  // For a bounce, the new velocity.
  CaromVec2 velocity;
  // For a hit, the damage.
  uint16_t damage;
  // For a bounce, which of this bullet's it was, from 1.
  uint8_t bounces;
  // What happened.
  CaromEventKind kind;
} CaromEvent;

// A live bullet.
typedef struct {
  // Its name.
  CaromBulletId id;
  // The centre.
  CaromVec2 at;
  // How far it flies in a tick.
  CaromVec2 velocity;
  // Health that it takes.
  uint16_t damage;
  // Bounces so far.
  uint8_t bounces;
  // Wall contacts that it will still survive.
  uint8_t bounces_left;
} CaromBullet;

// A place in arena units, for drawing only: floats may differ between machines.
typedef struct {
  // Rightward.
  float x;
  // Upward.
  float y;
} CaromPosition;

// One seat's ship.
typedef struct {
  // The centre.
  CaromVec2 at;
  // The unit vector along which it points.
  CaromVec2 facing;
  // Its speed at full stick.
  int32_t speed;
  // Health by this world's own count of hits.
  uint16_t health;
  // Ticks from one shot to the next.
  uint16_t cooldown;
  // Steps that must pass before it can fire again.
  uint16_t reload;
} CaromShip;

// Everything about a world but its bullets.
typedef struct {
  // How many ticks have run.
  uint32_t tick;
  // The ships, by seat.
  CaromShip ships[2];
  // The first outcome that was reached. Play may go on after it.
  CaromOutcome outcome;
} CaromState;

// A number from -2,048 to 2,048, with `CAROM_ONE` to a unit. Results round to the nearest step,
// with ties away from zero, and stop at the ends of the range.
typedef int32_t CaromFx;

// A direction or a turn, anticlockwise from the x axis. A whole turn is 2^32, so it wraps round.
typedef uint32_t CaromAngle;

// A seeded generator that gives the same numbers on every machine. Keep it in your game's state:
// a copy goes on from the same place.
typedef struct {
  // All of its state, for a checksum.
  uint64_t bits;
} CaromRng;

// 0 is false, and anything else is true.
typedef uint8_t CaromBool;

// What a client is to do. Start from zeros: each field may be left out, as 0, null or "". The
// library keeps none of the pointers.
typedef struct {
  // `HOST` or `HOST:PORT`, for the library to own a UDP socket. Without it you carry the
  // datagrams, with `carom_client_receive` and `carom_client_transmit`.
  const char *server;
  // What the others see, in up to 32 characters; "Player" if left out.
  const char *name;
  // A private room. Without one, the client joins the public queue.
  const char *room;
  // What `carom_client_ticket` gave, to take that seat back instead.
  const char *ticket;
  // Talk only to the server that printed this public key.
  const char *server_key;
  // For a server that checks whom it admits.
  const char *token;
  // If it opens the room, play the server's setup of this name.
  const char *setup_name;
  // Or bring a setup to a server with no referee: TOML rules for the duel, and any text for a
  // game of your own. It may have 12,000 bytes once compressed.
  const char *setup;
  // 32 secret bytes that the client's keys come from. Leave it out, and the system draws them.
  const uint8_t *secret_seed;
  // The size of the match to ask for; the game's smallest if left out.
  uint8_t seats;
  // Watch the room's match instead of playing.
  CaromBool watch;
  // Wait for the others' inputs instead of guessing them.
  CaromBool lockstep;
} CaromClientConfig;

// Makes the state before the first tick, or gives null if the setup cannot be played. The setup
// comes from another player, so check it. The server draws the seed.
typedef void *(*CaromStartCallback)(void *user, const char *setup, uint8_t seats, uint64_t seed);

// Something that a game of your own would show or sound. Every field means what you like.
typedef struct {
  // With `kind`, what makes it the same event after a rollback, such as a bullet's id. Give
  // each event a pair of its own.
  uint64_t id;
  // What happened.
  uint32_t kind;
  // Anything else, such as a seat or some damage.
  int32_t value;
  // Where it happened.
  CaromVec2 at;
} CaromGameEvent;

// One step of a game of your own: its inputs, and room for what comes of them.
typedef struct {
  // By seat. An absent seat's is 0.
  uint64_t inputs[CAROM_MAX_SEATS];
  // Room for `CAROM_MAX_EVENTS`, all zeros.
  CaromGameEvent *events;
  // Set it to how many events the step wrote.
  uint32_t event_count;
  // Set each seat's score. When the game is over the highest wins, and equal ones share a rank.
  int32_t scores[CAROM_MAX_SEATS];
  // How many seats the match has.
  uint8_t seats;
  // A bit for each seat that is absent or free.
  uint8_t absent;
  // Set it in the step that decides the game.
  CaromBool over;
} CaromTick;

// Runs one tick. It gives 0 unless it has failed.
typedef int32_t (*CaromStepCallback)(void *state, CaromTick *tick);

// Makes a new state that is equal to this one, or gives null if it has failed.
typedef void *(*CaromSaveCallback)(const void *state);

// Makes `state` equal to another of the same match. It gives 0 unless it has failed.
typedef int32_t (*CaromLoadCallback)(void *state, const void *saved);

// Writes a hash of all that can affect a later tick. It gives 0 unless it has failed.
typedef int32_t (*CaromChecksumCallback)(const void *state, uint64_t *checksum);

// Frees a state.
typedef void (*CaromReleaseCallback)(void *state);

// Writes a state as JSON for a desync report. Like `snprintf`, it gives the whole text's length,
// and is called again with more room if that did not fit.
typedef size_t (*CaromDescribeCallback)(const void *state, char *buffer, size_t capacity);

// A deterministic game of your own. A state is any object of yours, which the library only hands
// back. Callbacks run inside your own calls, on your thread. They may use any part of the library,
// except that the client or replay that called them refuses every call.
typedef struct {
  // What `carom-server --relay` calls it: up to 31 printable ASCII characters.
  const char *name;
  // Given to `start`.
  void *user;
  // Called when a match begins.
  CaromStartCallback start;
  // Called for each tick, and again whenever a rollback runs it again.
  CaromStepCallback step;
  // Called when a match begins, for all the copies that it will need.
  CaromSaveCallback save;
  // Called for each confirmed tick and each rollback, so it should not allocate.
  CaromLoadCallback load;
  // Called for each confirmed tick.
  CaromChecksumCallback checksum;
  // Called for each state of a match, when the next begins or its owner is freed.
  CaromReleaseCallback release;
  // It may be null, and a desync report then holds only checksums.
  CaromDescribeCallback describe;
  // From 1. Only equal versions meet, so raise it whenever the rules change.
  uint32_t version;
  // Steps in a second, from 20 to 120.
  uint32_t tick_rate;
  // How long a late input is waited for: from 50 to 500 ms, or with `pause` from 1 to 30 s in
  // all. 0 means 200 ms, or 30 s.
  uint32_t wait_ms;
  // The fewest seats, from 2.
  uint8_t min_seats;
  // The most, up to 8.
  uint8_t max_seats;
  // How many low bytes of an input are used, from 1 to 8.
  uint8_t input_bytes;
  // Whether the match waits for a late player, instead of playing on without them.
  CaromBool pause;
  // Whether a room may start with free seats, which newcomers take. Not with `pause`.
  CaromBool late_joining;
} CaromGame;

// Live figures about the link and the netcode, and totals.
typedef struct {
  // Corrections of a wrong guess.
  uint64_t rollbacks;
  // Ticks' worth of time spent waiting for others' inputs.
  uint64_t stalled_ticks;
  // Ticks for which this player was logged as absent.
  uint64_t absent_ticks;
  // Datagrams sent.
  uint64_t packets_sent;
  // Their bytes, without IP and UDP headers.
  uint64_t bytes_sent;
  // The round trip to the server, in seconds.
  float round_trip;
  // The share of recent packets from the server that were lost, from 0 to 1.
  float loss;
  // Ticks between reading an input and running it.
  uint32_t delay;
  // Ticks that the latest rollback ran again.
  uint32_t rollback_depth;
} CaromStats;

// A match's result. Every player and spectator, and the replay, hold the same one.
typedef struct {
  // The game's checksum at the last tick.
  uint64_t checksum;
  // The deciding tick, or else the last confirmed one.
  uint32_t ticks;
  // A seat's score, which in the duel is its health.
  int32_t scores[CAROM_MAX_SEATS];
  // A seat's place, from 1; 0 if there is no result. Seats that tie share one.
  uint8_t ranks[CAROM_MAX_SEATS];
  // What ended it.
  CaromEnding ending;
  // The seat that is first alone, or -1.
  int8_t winner;
  // A bit for each seat that was removed for a foul.
  uint8_t removed;
  // Whether the checksum and scores are known. With no referee, that takes a decided game.
  CaromBool has_checksum;
} CaromVerdict;

// All that a frame needs of a client, apart from the game itself.
typedef struct {
  // How many matches have begun. While it is 0 there is no game to draw.
  uint32_t match_number;
  // How far the clock is towards the next tick, from 0 to 1, for interpolation.
  float phase;
  // What is left of the countdown, or at most of a pause.
  float seconds_left;
  // While waiting, how many clients the server has.
  uint32_t online;
  // In the duel, health by seat, counting only the hits that both players have reported.
  uint16_t health[2];
  // Where the client stands.
  CaromStage stage;
  // Why it has hung up, if it has.
  CaromFailure failure;
  // Whether the same players can play again.
  CaromRematch rematch;
  // One's own seat; -1 for a spectator, and before a match.
  int8_t seat;
  // The size of the match, or of the one that is waited for.
  uint8_t seats;
  // While waiting, how many players are here.
  uint8_t waiting;
  // A bit for each seat that is absent or free, or that a pause waits for.
  uint8_t absent;
  // Whether this player may start the room before it is full.
  CaromBool can_start;
  // Whether this frame's input was played. Hold a tap until it has been.
  CaromBool input_read;
  // Whether there is a ticket to store.
  CaromBool has_ticket;
  // Whether this match has a desync report.
  CaromBool has_desync_report;
  // Whether it has hung up and has nothing more to send.
  CaromBool closed;
} CaromView;

// An event of the duel, and how sure it is.
typedef struct {
  // What happened.
  CaromEvent event;
  // How sure it is.
  CaromCertainty certainty;
  // Whether this is the first notice of the event, and so the time for its sound.
  CaromBool first;
} CaromNotice;

// An event of a game of your own, and how sure it is.
typedef struct {
  // What happened.
  CaromGameEvent event;
  // How sure it is.
  CaromCertainty certainty;
  // Whether this is the first notice of the event, and so the time for its sound.
  CaromBool first;
} CaromGameNotice;

// Where a replay stands, and how its match went.
typedef struct {
  // The result, whose `ticks` is the replay's length.
  CaromVerdict verdict;
  // The current tick.
  uint32_t tick;
  // How many seats the match had.
  uint8_t seats;
} CaromReplayInfo;

// Names a body, the same on every machine and after any rollback. 0 names none. Its low 16 bits
// are an index below the space's capacity, which no other live body has.
typedef uint64_t CaromBodyId;

// Something round that slides along walls. A set of layers has a bit for each of 32.
typedef struct {
  // Its name, which adding it ignores.
  CaromBodyId id;
  // The centre.
  CaromVec2 at;
  // How far every step pushes it: at most 2 units. Walls do not change it.
  CaromVec2 motion;
  // From 0.01 to 100.
  CaromFx radius;
  // The layers that it is on.
  uint32_t layers;
  // The layers of the walls that stop it.
  uint32_t walls;
  // The layers of the bodies that stop it. It slides round them, and never pushes them.
  uint32_t blocked_by;
  // The layers of the bodies whose touch it reports.
  uint32_t senses;
  // Any number that the game wants kept with it.
  uint32_t tag;
  // Whether it reports what stops it.
  CaromBool bumps;
} CaromBody;

// Names a bullet of a space, as a `CaromBodyId` names a body.
typedef uint64_t CaromSpaceBulletId;

// Something round that flies straight and bounces off walls.
typedef struct {
  // Its name, which launching it ignores.
  CaromSpaceBulletId id;
  // The body that fired it, or 0. It does not meet that body, so it can start at its centre.
  CaromBodyId owner;
  // The centre.
  CaromVec2 at;
  // How far it flies in a tick: at most 2 units.
  CaromVec2 velocity;
  // From 0.01 to 100.
  CaromFx radius;
  // The layers that it is on, for queries.
  uint32_t layers;
  // The layers of the walls that it meets.
  uint32_t walls;
  // The layers of the bodies that it hits, which ends it.
  uint32_t hits;
  // The layers of the bodies that it reports passing into.
  uint32_t senses;
  // Any number that the game wants kept with it.
  uint32_t tag;
  // Contacts with a wall or the edge that it will still survive.
  uint8_t bounces_left;
  // Bounces so far.
  uint8_t bounces;
  // Whether its owner is a body like any other once it has bounced.
  CaromBool hits_owner;
} CaromSpaceBullet;

// A wall, without its points.
typedef struct {
  // The layers that it is on, a bit each.
  uint32_t layers;
  // A disc's or a line's radius.
  CaromFx radius;
  // What it is.
  CaromShapeKind kind;
} CaromShape;

// What a query looks for. The edge always counts, and a wall that is off never does.
typedef struct {
  // A body that does not count, such as the one that is looking, or 0.
  CaromBodyId except;
  // The layers of the walls that count.
  uint32_t walls;
  // The layers of the bodies that count.
  uint32_t bodies;
  // The layers of the bullets that count.
  uint32_t bullets;
} CaromFilter;

// Something that was met.
typedef struct {
  // The id of the wall, body or bullet.
  uint64_t id;
  // What it is.
  CaromThingKind kind;
} CaromThing;

// Something on the way of a ray or a sweep.
typedef struct {
  // What it is.
  CaromThing thing;
  // Where the moving circle's centre is when it gets there.
  CaromVec2 at;
  // The unit vector that points out of the thing.
  CaromVec2 normal;
  // How much of the motion came before it, from 0 to 1.
  CaromFx time;
} CaromHit;

// A place where a shot's path bends or ends.
typedef struct {
  // What it meets there, which is nothing if the steps run out first.
  CaromThing thing;
  // Where its centre is then.
  CaromVec2 at;
  // The step in which it gets there, counting the next one as 1.
  uint32_t step;
} CaromWaypoint;

// Something that happened in a step. Fields that do not belong to its kind are 0.
typedef struct {
  // The bullet, as it was at the contact.
  CaromSpaceBullet bullet;
  // For a bump or a touch, the body that reports it.
  CaromBodyId body;
  // What that bullet or body met.
  CaromThing met;
  // Where its centre was, except for a touch.
  CaromVec2 at;
  // The unit vector that points out of what was met, except for a touch.
  CaromVec2 normal;
  // What happened.
  CaromSpaceEventKind kind;
} CaromSpaceEvent;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Libraries with the same simulation version give the same bits for the same inputs.
uint32_t carom_sim_version(void);

// Why this thread's latest failed call failed, as one line of UTF-8. The text belongs to the
// library, and lasts until the next failure on this thread.
const char *carom_last_error(void);

// Makes a bot. `level` is 0 for easy, 1 for normal and 2 for hard.
CaromStatus carom_bot_new(uint64_t seed, uint8_t level, CaromBot **out);

// Frees a bot.
void carom_bot_free(CaromBot *bot);

// Gives what the bot would do in `seat` on the next tick.
CaromStatus carom_bot_input(CaromBot *bot, const CaromWorld *world, uint8_t seat, CaromInput *out);

// Puts a ship at `at`, unless it would overlap a wall.
CaromStatus carom_world_place_ship(CaromWorld *world, uint8_t seat, CaromVec2 at);

// Puts a ship at `at`, or else just outside whatever is in the way, and gives the place.
CaromStatus carom_world_place_ship_near(CaromWorld *world,
                                        uint8_t seat,
                                        CaromVec2 at,
                                        CaromVec2 *out);

// Points a ship along `direction`, which may have any length but zero.
CaromStatus carom_world_face_ship(CaromWorld *world, uint8_t seat, CaromVec2 direction);

// Sets a ship's health, up to 10,000. The next step judges it.
CaromStatus carom_world_set_health(CaromWorld *world, uint8_t seat, uint16_t health);

// Sets a ship's speed at full stick, from 0 to 2 units a tick.
CaromStatus carom_world_set_speed(CaromWorld *world, uint8_t seat, int32_t speed);

// Sets a ship's ticks from one shot to the next.
CaromStatus carom_world_set_cooldown(CaromWorld *world, uint8_t seat, uint16_t ticks);

// Gives the shot that the rules allow a seat along `direction`. Zero means the way it faces.
CaromStatus carom_world_shot(const CaromWorld *world,
                             uint8_t seat,
                             CaromVec2 direction,
                             CaromShot *out);

// Adds a bullet, whatever the cooldown, and gives its name. The next step reports and flies it.
CaromStatus carom_world_launch(CaromWorld *world,
                               uint8_t seat,
                               const CaromShot *shot,
                               CaromBulletId *out);

// Makes an empty ledger, in which the two claims for a hit may be `patience` ticks apart.
CaromStatus carom_ledger_new(const CaromRules *rules, uint32_t patience, CaromLedger **out);

// Frees a ledger.
void carom_ledger_free(CaromLedger *ledger);

// Records that the seat `by` saw a hit, with the fields of its event. A repeat changes nothing.
CaromStatus carom_ledger_claim(CaromLedger *ledger,
                               uint8_t by,
                               const CaromBulletId *bullet,
                               uint32_t tick,
                               uint16_t damage);

// Records that the seat `by` has claimed every hit that it saw up to and including that tick.
CaromStatus carom_ledger_complete(CaromLedger *ledger, uint8_t by, uint32_t through_tick);

// Gives the agreed health and outcome.
CaromStatus carom_ledger_score(const CaromLedger *ledger, CaromScore *out);

// Reads the text of a TOML rules file. The empty string gives the classic rules.
//
// # Safety
// `text` ends in a NUL.
CaromStatus carom_rules_from_toml(const char *text, CaromRules **out);

// Frees rules. Worlds and ledgers that were made from them are not affected.
void carom_rules_free(CaromRules *rules);

// Gives the sizes of the arena and of what moves in it.
CaromStatus carom_rules_sizes(const CaromRules *rules, CaromSizes *out);

// Lists the walls, without the arena's four edges. One that is not a box is given as the
// smallest box that holds it; `carom_rules_map` leads to its true shape.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_rules_walls(const CaromRules *rules,
                              CaromWall *buffer,
                              size_t capacity,
                              size_t *count);

// Makes an input from a stick and an aim whose parts run from -1 to 1. They round to the nearest
// 120th; a longer pair keeps its direction, and one that is not finite gives zero.
CaromStatus carom_input_from_floats(float stick_x,
                                    float stick_y,
                                    float aim_x,
                                    float aim_y,
                                    uint8_t fire,
                                    CaromInput *out);

// Starts a match.
CaromStatus carom_world_new(const CaromRules *rules, CaromWorld **out);

// Frees a world.
void carom_world_free(CaromWorld *world);

// Makes a copy of a world's rules, which the caller frees.
CaromStatus carom_world_rules(const CaromWorld *world, CaromRules **out);

// Runs one tick with seat 0's input and seat 1's.
CaromStatus carom_world_step(CaromWorld *world, const CaromInput *zero, const CaromInput *one);

// Lists the events of the latest step, in order.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_world_events(const CaromWorld *world,
                               CaromEvent *buffer,
                               size_t capacity,
                               size_t *count);

// Lists the live bullets. Their order changes as they end, so follow one by its `id`.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_world_bullets(const CaromWorld *world,
                                CaromBullet *buffer,
                                size_t capacity,
                                size_t *count);

// Lists where the live bullets are, in the order of `carom_world_bullets`. It is the quickest way
// to draw them.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_world_positions(const CaromWorld *world,
                                  CaromPosition *buffer,
                                  size_t capacity,
                                  size_t *count);

// Gives the tick, the ships and the outcome.
CaromStatus carom_world_state(const CaromWorld *world, CaromState *out);

// Gives a hash of the rules and the state that is the same on every machine.
CaromStatus carom_world_checksum(const CaromWorld *world, uint64_t *out);

// Saves or restores: makes `to` equal to `from`, with no events. Under the same rules it
// allocates nothing, and costs in proportion to the live bullets.
//
// # Safety
// Both are live worlds. They may be the same one.
CaromStatus carom_world_copy(CaromWorld *to, const CaromWorld *from);

// Writes a world and its rules as JSON, for a file or another machine.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_world_to_json(const CaromWorld *world,
                                char *buffer,
                                size_t capacity,
                                size_t *count);

// Validates and loads what `carom_world_to_json` wrote, up to 64 MiB of it.
//
// # Safety
// `text` ends in a NUL.
CaromStatus carom_world_from_json(const char *text, CaromWorld **out);

// Multiplies two numbers.
CaromFx carom_fx_mul(CaromFx a, CaromFx b);

// Divides `a` by `b`. Dividing by 0 gives the end of the range on `a`'s side, or 0 for 0.
CaromFx carom_fx_div(CaromFx a, CaromFx b);

// A vector times a number.
CaromVec2 carom_vec2_scaled(CaromVec2 vector, CaromFx factor);

// A vector's length.
CaromFx carom_vec2_length(CaromVec2 vector);

// The vector of the same direction and this length. Zero stays zero.
CaromVec2 carom_vec2_with_length(CaromVec2 vector, CaromFx length);

// The dot product.
CaromFx carom_vec2_dot(CaromVec2 a, CaromVec2 b);

// The cross product, which is positive if `b` points to the left of `a`.
CaromFx carom_vec2_cross(CaromVec2 a, CaromVec2 b);

// A vector's mirror image in a surface that faces along `normal`, which may have any length.
CaromVec2 carom_vec2_reflected(CaromVec2 vector, CaromVec2 normal);

// A vector turned anticlockwise. Turning (`CAROM_ONE`, 0) gives the angle's cosine and sine.
CaromVec2 carom_vec2_turned(CaromVec2 vector, CaromAngle angle);

// A vector's direction. Zero gives 0.
CaromAngle carom_vec2_angle(CaromVec2 vector);

// The nearest angle to `numerator / denominator` of a whole turn, so a denominator of 360 means
// degrees. One of 0 gives 0.
CaromAngle carom_angle_turns(int32_t numerator, uint32_t denominator);

// An angle in degrees, from -180 to 180.
CaromFx carom_angle_degrees(CaromAngle angle);

// An angle moved the shorter way towards `goal`, by at most `limit`.
CaromAngle carom_angle_towards(CaromAngle angle, CaromAngle goal, CaromAngle limit);

// Makes the generator for a seed.
CaromStatus carom_rng_seed(uint64_t seed, CaromRng *out);

// Draws a number from 0 up to but not including `bound`. A bound of 0 gives 0.
CaromStatus carom_rng_below(CaromRng *rng, uint32_t bound, uint32_t *out);

// Draws a number from `a` to `b`, both included.
CaromStatus carom_rng_between(CaromRng *rng, CaromFx a, CaromFx b, CaromFx *out);

// Draws any direction, which is also any 32 bits.
CaromStatus carom_rng_angle(CaromRng *rng, CaromAngle *out);

// Folds a number into a hash, for a game's checksum. Start from 0, or from a space's checksum.
uint64_t carom_checksum_fold(uint64_t checksum, uint64_t value);

// Makes a client of the duel. A name that cannot be looked up shows later, in its view.
//
// # Safety
// The config's pointers are as it describes them.
CaromStatus carom_client_new(const CaromClientConfig *config, CaromClient **out);

// Makes a client of a game of your own, for a server that was started with `--relay` and its name.
//
// # Safety
// Both structs' pointers are as they describe them. The callbacks and `user` outlive the client.
CaromStatus carom_client_new_game(const CaromGame *game,
                                  const CaromClientConfig *config,
                                  CaromClient **out);

// Frees a client, and tells nobody: its ticket stays good. To give the match up, leave first.
// From inside one of its own callbacks, it does nothing.
//
// # Safety
// It has not been freed already.
void carom_client_free(CaromClient *client);

// Stops waiting, playing or watching, and tells the server. On a lossy link, advance until the
// view says `closed`, which takes a second at most.
CaromStatus carom_client_leave(CaromClient *client);

// Starts the room's match before it is full, if the view says `can_start`.
CaromStatus carom_client_start(CaromClient *client);

// Asks for, or accepts, another match with the same players, if one is open or offered.
CaromStatus carom_client_ask_rematch(CaromClient *client);

// Fixes the input delay, from 0 to 30 ticks. With -1 it follows the link, as it does at first.
CaromStatus carom_client_set_delay(CaromClient *client, int32_t ticks);

// Gives the figures about the link and the netcode.
CaromStatus carom_client_stats(CaromClient *client, CaromStats *out);

// Gives the result, once the match has ended.
CaromStatus carom_client_verdict(CaromClient *client, CaromVerdict *out);

// Writes a few words for the player, in English, with the cause of any failure.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_client_status_text(CaromClient *client,
                                     char *buffer,
                                     size_t capacity,
                                     size_t *count);

// Writes the name of a seat's player, or before the match of one who waits.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_client_name(CaromClient *client,
                              uint8_t seat,
                              char *buffer,
                              size_t capacity,
                              size_t *count);

// Writes what to store in order to rejoin the running match after a restart: 96 hex digits. Keep
// them from other players.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_client_ticket(CaromClient *client,
                                char *buffer,
                                size_t capacity,
                                size_t *count);

// Writes the last confirmed states as JSON, once anyone's game has been found to differ.
// `carom diff` compares two players' reports.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_client_desync_report(CaromClient *client,
                                       char *buffer,
                                       size_t capacity,
                                       size_t *count);

// Writes the file of the match's replay. Before the result, that holds the confirmed ticks.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_client_save_replay(CaromClient *client,
                                     uint8_t *buffer,
                                     size_t capacity,
                                     size_t *count);

// Seconds on a clock that never goes back. A client's `now` may come from this or any other.
double carom_now(void);

// Runs one frame of the duel, at any frame rate: it takes what has arrived, runs the ticks that
// are due with this input, and sends. Call it from the start, and also after the match.
CaromStatus carom_client_advance(CaromClient *client,
                                 double now,
                                 const CaromInput *input,
                                 CaromView *out);

// The same for a game of your own. The input must fit in the game's `input_bytes`.
CaromStatus carom_client_advance_game(CaromClient *client,
                                      double now,
                                      uint64_t input,
                                      CaromView *out);

// Makes `world` a copy of the duel as it should be drawn now, with its rules and with no events.
CaromStatus carom_client_world(CaromClient *client, CaromWorld *world);

// Gives the state of your own game that should be drawn now. Only read it, and only until the
// client next advances or receives.
CaromStatus carom_client_game_state(CaromClient *client, const void **out);

// Lists the duel's notices from the latest frame.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_client_events(CaromClient *client,
                                CaromNotice *buffer,
                                size_t capacity,
                                size_t *count);

// The same for a game of your own.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_client_game_events(CaromClient *client,
                                     CaromGameNotice *buffer,
                                     size_t capacity,
                                     size_t *count);

// For a client with no socket: hands over a datagram from the server, before advancing. One that
// is malformed or forged changes nothing.
//
// # Safety
// `datagram` holds `length` bytes.
CaromStatus carom_client_receive(CaromClient *client,
                                 double now,
                                 const uint8_t *datagram,
                                 size_t length);

// For a client with no socket: writes the next datagram for the server. After advancing, call it
// until `count` is 0. The buffer must hold `CAROM_MAX_DATAGRAM`.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_client_transmit(CaromClient *client,
                                  double now,
                                  uint8_t *buffer,
                                  size_t capacity,
                                  size_t *count);

// For a client with no socket: writes the `IP:PORT` of the server that its datagrams are to go to,
// or "" for the one that you called. A server of a cluster may send it to another, so ask after
// each advance, and hand over what comes from any. The text takes 64 bytes at most.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_client_destination(CaromClient *client,
                                     char *buffer,
                                     size_t capacity,
                                     size_t *count);

// Writes the replay file of a duel that was played on this machine, with no edits. `inputs` has
// seat 0's and then seat 1's for each tick. A name may be null.
//
// # Safety
// The names end in a NUL, `inputs` holds `length` items, and `buffer` has room for `capacity` bytes.
CaromStatus carom_replay_record(const CaromRules *rules,
                                const char *name_zero,
                                const char *name_one,
                                const CaromInput *inputs,
                                size_t length,
                                uint8_t *buffer,
                                size_t capacity,
                                size_t *count);

// Opens the bytes of a duel's replay file, at tick 0.
//
// # Safety
// `bytes` holds `length` of them.
CaromStatus carom_replay_load(const uint8_t *bytes, size_t length, CaromReplay **out);

// The same for a game of your own.
//
// # Safety
// `bytes` holds `length` of them. The game's callbacks outlive the replay.
CaromStatus carom_replay_load_game(const CaromGame *game,
                                   const uint8_t *bytes,
                                   size_t length,
                                   CaromReplay **out);

// Frees a replay. From inside one of its own callbacks, it does nothing.
//
// # Safety
// It has not been freed already.
void carom_replay_free(CaromReplay *replay);

// Runs the whole match again, and fails unless it gives the recorded checksums and result.
CaromStatus carom_replay_verify(CaromReplay *replay);

// Gives the result and the current tick.
CaromStatus carom_replay_info(CaromReplay *replay, CaromReplayInfo *out);

// Writes the name of a seat's player.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_replay_name(CaromReplay *replay,
                              uint8_t seat,
                              char *buffer,
                              size_t capacity,
                              size_t *count);

// Runs one tick, and gives whether there was one to run.
CaromStatus carom_replay_step(CaromReplay *replay, CaromBool *out);

// Goes to a tick in either direction, or to the end if that comes first. Going to a tick that has
// been passed before runs at most a 64th of the match.
CaromStatus carom_replay_seek(CaromReplay *replay, uint32_t tick);

// Makes `world` a copy of the duel at the current tick, with the events of the latest step.
CaromStatus carom_replay_world(CaromReplay *replay, CaromWorld *world);

// Gives the state of your own game at the current tick. Only read it.
CaromStatus carom_replay_game_state(CaromReplay *replay, const void **out);

// Lists the events of your own game's latest step.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_replay_game_events(CaromReplay *replay,
                                     CaromGameEvent *buffer,
                                     size_t capacity,
                                     size_t *count);

// Gives a body to start from: at rest on layer 0, stopped by every wall and by no body.
CaromStatus carom_body_init(CaromVec2 at, CaromFx radius, CaromBody *out);

// Adds a body that is clear of the walls that stop it, and gives its id.
CaromStatus carom_space_add_body(CaromSpace *space, const CaromBody *body, CaromBodyId *out);

// Gives the body that has this id, unless it is gone.
CaromStatus carom_space_body(const CaromSpace *space, CaromBodyId id, CaromBody *out);

// Changes anything about the body that has `body`'s id.
CaromStatus carom_space_set_body(CaromSpace *space, const CaromBody *body);

// Sets how far each step pushes a body, until it is set again.
CaromStatus carom_space_set_motion(CaromSpace *space, CaromBodyId id, CaromVec2 motion);

// Puts a body at `at`, or else just outside whatever wall is in the way, and gives the place.
CaromStatus carom_space_place_body_near(CaromSpace *space,
                                        CaromBodyId id,
                                        CaromVec2 at,
                                        CaromVec2 *out);

// Removes a body.
CaromStatus carom_space_remove_body(CaromSpace *space, CaromBodyId id);

// Lists the bodies, in the order of their indices.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_space_bodies(const CaromSpace *space,
                               CaromBody *buffer,
                               size_t capacity,
                               size_t *count);

// Gives a bullet to start from: on layer 0, hitting every body and ending at the first wall.
CaromStatus carom_space_bullet_init(CaromVec2 at,
                                    CaromVec2 velocity,
                                    CaromFx radius,
                                    CaromSpaceBullet *out);

// Adds a bullet that is clear of the walls that it meets, and gives its id.
CaromStatus carom_space_launch(CaromSpace *space,
                               const CaromSpaceBullet *bullet,
                               CaromSpaceBulletId *out);

// Gives the bullet that has this id, unless it has ended.
CaromStatus carom_space_bullet(const CaromSpace *space,
                               CaromSpaceBulletId id,
                               CaromSpaceBullet *out);

// Changes anything about the bullet that has `bullet`'s id.
CaromStatus carom_space_set_bullet(CaromSpace *space, const CaromSpaceBullet *bullet);

// Removes a bullet.
CaromStatus carom_space_remove_bullet(CaromSpace *space, CaromSpaceBulletId id);

// Lists the bullets, in the order of their indices.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_space_bullets(const CaromSpace *space,
                                CaromSpaceBullet *buffer,
                                size_t capacity,
                                size_t *count);

// Lists where the bullets are, in the same order. It is the quickest way to draw them.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_space_positions(const CaromSpace *space,
                                  CaromPosition *buffer,
                                  size_t capacity,
                                  size_t *count);

// Reads the text of a TOML map: its `arena`, `points` and `game` tables.
//
// # Safety
// `text` ends in a NUL.
CaromStatus carom_map_from_toml(const char *text, CaromMap **out);

// Makes the map of a duel's rules, which the caller frees.
CaromStatus carom_rules_map(const CaromRules *rules, CaromMap **out);

// Frees a map. Spaces that were made from it are not affected.
void carom_map_free(CaromMap *map);

// Gives the top right corner of the field.
CaromStatus carom_map_half_size(const CaromMap *map, CaromVec2 *out);

// Lists the walls, without the four edges. A wall's id is its place in this list.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_map_walls(const CaromMap *map,
                            CaromShape *buffer,
                            size_t capacity,
                            size_t *count);

// Lists one wall's points.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_map_wall_points(const CaromMap *map,
                                  uint16_t wall,
                                  CaromVec2 *buffer,
                                  size_t capacity,
                                  size_t *count);

// Lists the ids of the walls that have this name.
//
// # Safety
// `name` ends in a NUL, and `buffer` has room for `capacity` items.
CaromStatus carom_map_walls_named(const CaromMap *map,
                                  const char *name,
                                  uint16_t *buffer,
                                  size_t capacity,
                                  size_t *count);

// Gives the point that has this name.
//
// # Safety
// `name` ends in a NUL.
CaromStatus carom_map_point(const CaromMap *map, const char *name, CaromVec2 *out);

// Writes the `game` table as TOML, which is empty if there is none.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_map_game_table(const CaromMap *map, char *buffer, size_t capacity, size_t *count);

// Starts a map that reaches `half_size`, at most 1,000 units, each way from the origin.
CaromStatus carom_map_builder_new(CaromVec2 half_size, CaromMapBuilder **out);

// Frees a builder.
void carom_map_builder_free(CaromMapBuilder *builder);

// Adds a box on some layers, and gives its id.
CaromStatus carom_map_builder_add_box(CaromMapBuilder *builder,
                                      CaromVec2 min,
                                      CaromVec2 max,
                                      uint32_t layers,
                                      uint16_t *out);

// Adds a disc, and gives its id.
CaromStatus carom_map_builder_add_disc(CaromMapBuilder *builder,
                                       CaromVec2 at,
                                       CaromFx radius,
                                       uint32_t layers,
                                       uint16_t *out);

// Adds a line with round ends, straight or bent, and gives its id.
//
// # Safety
// `points` holds `count` items.
CaromStatus carom_map_builder_add_line(CaromMapBuilder *builder,
                                       const CaromVec2 *points,
                                       size_t count,
                                       CaromFx radius,
                                       uint32_t layers,
                                       uint16_t *out);

// Adds a filled polygon, concave or not, and gives its id.
//
// # Safety
// `points` holds `count` items.
CaromStatus carom_map_builder_add_polygon(CaromMapBuilder *builder,
                                          const CaromVec2 *points,
                                          size_t count,
                                          uint32_t layers,
                                          uint16_t *out);

// Makes the map that has the walls added so far.
CaromStatus carom_map_builder_build(const CaromMapBuilder *builder, CaromMap **out);

// Gives the first thing that a circle meets while it moves by `motion`, which may be nothing.
// A radius of 0 makes it a ray. Start it clear of the walls that count.
CaromStatus carom_space_sweep(const CaromSpace *space,
                              CaromVec2 from,
                              CaromFx radius,
                              CaromVec2 motion,
                              const CaromFilter *filter,
                              CaromHit *out);

// Lists everything that the same circle would meet if it passed through it all, nearest first.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_space_sweep_all(const CaromSpace *space,
                                  CaromVec2 from,
                                  CaromFx radius,
                                  CaromVec2 motion,
                                  const CaromFilter *filter,
                                  CaromHit *buffer,
                                  size_t capacity,
                                  size_t *count);

// Lists everything that a circle overlaps. Touching is not overlapping.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_space_overlaps(const CaromSpace *space,
                                 CaromVec2 at,
                                 CaromFx radius,
                                 const CaromFilter *filter,
                                 CaromThing *buffer,
                                 size_t capacity,
                                 size_t *count);

// Lists each bounce of a shot that has not been fired, and then where it ends or has got to after
// `steps`, of which it follows 2^20 at most.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_space_path(const CaromSpace *space,
                             const CaromSpaceBullet *bullet,
                             uint32_t steps,
                             CaromWaypoint *buffer,
                             size_t capacity,
                             size_t *count);

// Draws a place at which a circle overlaps nothing, with the space's own generator. It is refused
// after 256 tries, which do move the generator on.
CaromStatus carom_space_random_clear_place(CaromSpace *space,
                                           CaromFx radius,
                                           const CaromFilter *filter,
                                           CaromVec2 *out);

// Makes an empty space with room for so many bodies and bullets. The seed is for
// `carom_space_random_clear_place`.
CaromStatus carom_space_new(const CaromMap *map,
                            uint16_t bodies,
                            uint16_t bullets,
                            uint64_t seed,
                            CaromSpace **out);

// Saves: makes a new space that is equal to this one, with no events. They share their walls.
CaromStatus carom_space_clone(const CaromSpace *space, CaromSpace **out);

// Saves or restores: makes `to` equal to `from`, with no events. Between spaces of one capacity
// it allocates nothing, and costs only what is alive or switched.
//
// # Safety
// Both are live spaces. They may be the same one.
CaromStatus carom_space_copy(CaromSpace *to, const CaromSpace *from);

// Frees a space.
void carom_space_free(CaromSpace *space);

// Slides the bodies and flies the bullets, for one tick.
CaromStatus carom_space_step(CaromSpace *space);

// Lists the events of the latest step: bumps, then touches, then each bullet's.
//
// # Safety
// `buffer` has room for `capacity` items.
CaromStatus carom_space_events(const CaromSpace *space,
                               CaromSpaceEvent *buffer,
                               size_t capacity,
                               size_t *count);

// Gives how many steps have run.
CaromStatus carom_space_tick(const CaromSpace *space, uint32_t *out);

// Gives a hash of the walls and the state that is the same on every machine.
CaromStatus carom_space_checksum(const CaromSpace *space, uint64_t *out);

// Switches a wall on or off. Switching on is refused while a body is in the wall's way, and ends
// the bullets that are inside it.
CaromStatus carom_space_switch_wall(CaromSpace *space, uint16_t wall, CaromBool on);

// Gives whether a wall exists and is switched on, as every wall is at first.
CaromStatus carom_space_wall_is_on(const CaromSpace *space, uint16_t wall, CaromBool *out);

// Writes what is alive or switched as JSON, without the walls.
//
// # Safety
// `buffer` has room for `capacity` bytes.
CaromStatus carom_space_to_json(const CaromSpace *space,
                                char *buffer,
                                size_t capacity,
                                size_t *count);

// Validates and loads what `carom_space_to_json` wrote on this map, up to 64 MiB of it.
//
// # Safety
// `text` ends in a NUL.
CaromStatus carom_space_from_json(const CaromMap *map, const char *text, CaromSpace **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CAROM_H */
