
// This is appended to the programs that print a name and what they observed, a line each.
static class Observing
{
    public static string Join<T>(System.Collections.Generic.IEnumerable<T> items) => string.Join(" ", items);

    public static object Outcome(Func<object> observe)
    {
        try { return observe(); }
        catch (TensorFlowException error) { return error.Code; }
        catch (Exception error) { return error.GetType().Name; }
    }

    public static void Show(string name, Func<object> observe) => Console.WriteLine($"{name}\t{Outcome(observe)}");

    public static string Refusal(Action act)
    {
        try { act(); }
        catch (Exception error) { return error.Message.ReplaceLineEndings(" "); }
        return "accepted";
    }

    public static T Disposed<T>(T value) where T : IDisposable
    {
        value.Dispose();
        return value;
    }

    /// <summary>The most that resident memory rises over some rounds, in megabytes. Nothing here asks for a collection.</summary>
    public static long Growth(int rounds, Action round)
    {
        for (int i = 0; i < rounds / 10; i++) round();
        long before = Environment.WorkingSet, most = 0;
        for (int i = 0; i < rounds; i++)
        {
            round();
            if (i % (rounds / 20) == 0) most = Math.Max(most, Environment.WorkingSet - before);
        }
        return most >> 20;
    }
}
