using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using Carom;
using static Checks;

/// <summary>Each plays one match in real time, and prints its checksum.</summary>
static class Players
{
    /// <summary>The duel, with the datagrams carried by a socket of C#'s.</summary>
    public static void PlayDuel(string server, string room)
    {
        string[] address = server.Split(':');
        var called = new IPEndPoint(IPAddress.Parse(address[0]), int.Parse(address[1]));
        using (var socket = new UdpClient(0))
        using (var client = new DuelClient(new ClientConfig { Name = "Sharp", Room = room }))
        {
            var bot = new Bot(2);
            var datagram = new byte[2048];
            int confirmed = 0;
            for (View view = client.View; !view.IsOver; Thread.Sleep(8))
            {
                while (socket.Available > 0) client.Receive(datagram, socket.Client.Receive(datagram));
                view = client.Advance(view.Seat < 0 ? default(TickInput) : bot.Play(client.World, view.Seat));
                for (int length; (length = client.Transmit(datagram)) > 0;) socket.Send(datagram, length, client.Destination ?? called);
                foreach (Notice notice in client.Events())
                    if (notice.Certainty == Certainty.Confirmed) confirmed++;
            }
            Console.Error.WriteLine($"C# duel: {client.StatusText()}, with {client.Stats.Rollbacks} rollbacks");
            Check(confirmed > 0 && client.Stats.Rollbacks > 0 && client.View.Health0 == client.Verdict.Score(0));
            var replay = new DuelReplay(client.SaveReplay());
            replay.Verify();
            Check(replay.Name(client.View.Seat) == "Sharp");
            Console.WriteLine($"{client.World.Checksum():x16}");
        }
    }

    /// <summary>A brawl for three. It stores its ticket two seconds into the match, and rejoins with one that it finds.</summary>
    public static void PlayBrawl(string server, string room, string ticketFile)
    {
        // The runtime allocates when it first runs a method, so they are all run once.
        SpaceTests.ABrawlRollsBackWithNoGarbage();
        bool rejoins = File.Exists(ticketFile), stored = rejoins;
        var config = new ClientConfig { Server = server, Room = room, Seats = 3, Setup = "12", Ticket = rejoins ? File.ReadAllText(ticketFile) : null };
        using (var client = new GameClient<Brawl>(Brawl.Definition, config))
        {
            var rng = new Rng((ulong)Guid.NewGuid().GetHashCode());
            ulong input = 0;
            long garbage = 0;
            int played = 0, points = 0;
            for (View view = client.View; !view.IsOver; Thread.Sleep(8))
            {
                if (rng.Below(30) == 0) input = (ulong)rng.Below(1 << 16) | 1 << 16;
                long before = Allocated;
                view = client.Advance(input);
                foreach (GameNotice notice in client.Events())
                    if (notice.Certainty == Certainty.Confirmed && notice.Event.Kind == Brawl.Scored) points++;
                if (view.Stage == Stage.Playing && ++played > 100) garbage += Allocated - before;
                if (!stored && view.HasTicket && client.Game.Space.Tick >= 2 * Brawl.TickRate)
                {
                    File.WriteAllText(ticketFile + ".new", client.Ticket());
                    File.Move(ticketFile + ".new", ticketFile);
                    stored = true;
                }
            }
            Console.Error.WriteLine($"C# brawl: {client.StatusText()}, with {client.Stats.Rollbacks} rollbacks and {garbage} bytes of garbage");
            Verdict verdict = client.Verdict;
            Check(verdict.Ending == Ending.Decided && verdict.Removed == 0 && verdict.Checksum == client.Game.Checksum());
            Check(played > 100 && garbage == 0 && client.Stats.Rollbacks > 0);
            Check(rejoins ? client.Stats.AbsentTicks > 0 : points == verdict.Score(0) + verdict.Score(1) + verdict.Score(2));
            using (var replay = new GameReplay<Brawl>(Brawl.Definition, client.SaveReplay()))
            {
                replay.Verify();
                replay.Seek(uint.MaxValue);
                Check(replay.Game.Checksum() == verdict.Checksum);
            }
            Console.WriteLine($"{verdict.Checksum:x16}");
        }
    }
}
