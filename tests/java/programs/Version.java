import org.tensorflow.Graph;
import org.tensorflow.TensorFlow;

public class Version {
  public static void main(String[] args) {
    Seen.see("version", TensorFlow::version);
    Seen.see("again", Graph::new);
  }
}
