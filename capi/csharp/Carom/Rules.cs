using System;
using static Carom.Native;

namespace Carom
{
    /// <summary>Validated rules. What is made from them does not need them afterwards.</summary>
    public sealed class Rules : IDisposable
    {
        internal readonly Handle Handle;

        internal Rules(IntPtr pointer) { Handle = new Handle(pointer, carom_rules_free); }

        /// <summary>The original game.</summary>
        public static Rules Classic() => FromToml("");

        /// <summary>Reads the text of a rules file. Whatever it leaves out keeps its classic value.</summary>
        public static Rules FromToml(string text)
        {
            Check(carom_rules_from_toml(Terminated(text), out IntPtr pointer));
            return new Rules(pointer);
        }

        /// <summary>The sizes of the arena and of what moves in it.</summary>
        public Sizes Sizes
        {
            get
            {
                Check(carom_rules_sizes(Handle, out Sizes sizes));
                return sizes;
            }
        }

        /// <summary>The walls, without the arena's four edges.</summary>
        public Wall[] Walls()
        {
            Wall[] buffer = Array.Empty<Wall>();
            return List<Wall>(carom_rules_walls, Handle, ref buffer).ToArray();
        }

        /// <inheritdoc/>
        public void Dispose() => Handle.Dispose();
    }
}
