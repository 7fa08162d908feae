import java.io.*;
import java.util.*;
import weka.attributeSelection.*;
import weka.classifiers.trees.J48;
import weka.core.*;

/**
 * Runs a Weka ranker, or J48's leave-one-out loop, on a matrix from weka.py.
 *
 * Arguments: task, runs, then for J48 one comma-separated panel of columns each.
 * Prints the best seconds over the runs, then the results.
 */
public class RunWeka {
  public static void main(String[] args) throws Exception {
    Instances data = read(new DataInputStream(new BufferedInputStream(System.in)));
    double best = Double.MAX_VALUE;
    List<double[]> results = null;
    for (int run = 0; run < Integer.parseInt(args[1]); run++) {
      long start = System.nanoTime();
      results = new ArrayList<>();
      if (!args[0].equals("c45")) results.add(rank(args[0], data));
      for (int i = 2; i < args.length; i++) results.addAll(leaveOneOut(panel(data, args[i])));
      best = Math.min(best, (System.nanoTime() - start) / 1e9);
    }
    System.out.println(best);
    for (double[] row : results) System.out.println(Arrays.toString(row));
  }

  static Instances read(DataInputStream in) throws IOException {
    int samples = (int) in.readDouble(), genes = (int) in.readDouble();
    Instances data = empty(genes, (int) in.readDouble());
    for (int sample = 0; sample < samples; sample++) {
      double[] values = new double[genes + 1];
      for (int i = 0; i <= genes; i++) values[i] = in.readDouble();
      data.add(new Instance(1, values));
    }
    return data;
  }

  static Instances empty(int genes, int classes) {
    FastVector attributes = new FastVector(), names = new FastVector();
    for (int gene = 0; gene < genes; gene++) attributes.addElement(new Attribute("g" + gene));
    for (int code = 0; code < classes; code++) names.addElement("c" + code);
    attributes.addElement(new Attribute("class", names));
    Instances data = new Instances("study", attributes, 0);
    data.setClassIndex(genes);
    return data;
  }

  static Instances panel(Instances data, String columns) {
    String[] genes = columns.split(",");
    Instances panel = empty(genes.length, data.numClasses());
    for (int sample = 0; sample < data.numInstances(); sample++) {
      double[] values = new double[genes.length + 1];
      Instance whole = data.instance(sample);
      for (int i = 0; i < genes.length; i++) values[i] = whole.value(Integer.parseInt(genes[i]));
      values[genes.length] = whole.classValue();
      panel.add(new Instance(1, values));
    }
    return panel;
  }

  static double[] rank(String name, Instances data) throws Exception {
    ASEvaluation ranker =
        name.equals("relieff") ? new ReliefFAttributeEval()
        : name.equals("info_gain") ? new InfoGainAttributeEval() : new ChiSquaredAttributeEval();
    ranker.buildEvaluator(data);
    double[] scores = new double[data.classIndex()];
    for (int gene = 0; gene < scores.length; gene++)
      scores[gene] = ((AttributeEvaluator) ranker).evaluateAttribute(gene);
    return scores;
  }

  /** Each sample's call, and the leaves of the tree that made it. */
  static List<double[]> leaveOneOut(Instances data) throws Exception {
    double[] calls = new double[data.numInstances()], leaves = new double[calls.length];
    for (int sample = 0; sample < calls.length; sample++) {
      J48 tree = new J48();
      tree.buildClassifier(data.trainCV(calls.length, sample));
      calls[sample] = tree.classifyInstance(data.instance(sample));
      leaves[sample] = tree.measureNumLeaves();
    }
    return List.of(calls, leaves);
  }
}
