import java.lang.reflect.*;

/** Prints each method of Ops and of its groups, with the class that it returns. */
public class Names {
  public static void main(String[] args) throws Exception {
    Class<?> ops = Class.forName("org.tensorflow.op.Ops");
    print("", ops);
    for (Field group : ops.getFields()) {
      print(group.getName() + ".", ops.getMethod(group.getName()).getReturnType());
    }
  }

  static void print(String prefix, Class<?> facade) {
    for (Method method : facade.getMethods()) {
      System.out.println(prefix + method.getName() + " " + method.getReturnType().getName());
    }
  }
}
