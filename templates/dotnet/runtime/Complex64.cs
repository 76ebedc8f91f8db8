namespace OpDoc.TensorFlow;

/// <summary>A complex number of two 32-bit floats, laid out as TensorFlow lays it out.</summary>
/// <param name="Real">The real part.</param>
/// <param name="Imaginary">The imaginary part.</param>
public readonly record struct Complex64(float Real, float Imaginary);
