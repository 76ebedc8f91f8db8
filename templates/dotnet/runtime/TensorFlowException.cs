namespace OpDoc.TensorFlow;

/// <summary>An error that TensorFlow reported, with its code and its message.</summary>
/// <param name="code">TensorFlow's code.</param>
/// <param name="message">TensorFlow's message.</param>
public sealed class TensorFlowException(StatusCode code, string message) : Exception(message)
{
    /// <summary>The kind of error.</summary>
    public StatusCode Code { get; } = code;
}

/// <summary>TensorFlow's error codes.</summary>
public enum StatusCode
{
    /// <summary>No error.</summary>
    Ok = 0,
    /// <summary>The run was cancelled, as by disposing its session.</summary>
    Cancelled = 1,
    /// <summary>An error that fits no other code.</summary>
    Unknown = 2,
    /// <summary>An input or attr has a type, shape or value that the op refuses.</summary>
    InvalidArgument = 3,
    /// <summary>The run timed out.</summary>
    DeadlineExceeded = 4,
    /// <summary>An op, kernel, file or resource does not exist.</summary>
    NotFound = 5,
    /// <summary>A file or resource exists already.</summary>
    AlreadyExists = 6,
    /// <summary>The caller lacks permission.</summary>
    PermissionDenied = 7,
    /// <summary>Memory or another resource ran out.</summary>
    ResourceExhausted = 8,
    /// <summary>Something had to happen first, such as initialising a variable.</summary>
    FailedPrecondition = 9,
    /// <summary>A concurrent action stopped the run.</summary>
    Aborted = 10,
    /// <summary>A dataset, queue or file has reached its end.</summary>
    OutOfRange = 11,
    /// <summary>TensorFlow does not support this, or no longer does.</summary>
    Unimplemented = 12,
    /// <summary>One of TensorFlow's own invariants broke.</summary>
    Internal = 13,
    /// <summary>A service is out of reach for now.</summary>
    Unavailable = 14,
    /// <summary>Data is truncated or corrupt.</summary>
    DataLoss = 15,
    /// <summary>The caller has no valid credentials.</summary>
    Unauthenticated = 16,
}
