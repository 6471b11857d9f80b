import java.io.*;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.zip.GZIPInputStream;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.DenseInstance;
import weka.core.Instances;

/** Fits a Weka classifier on dense rows again and again, and prints each fit's CPU seconds on a line.
 *  usage: WekaTimer FILE.arff.gz SECONDS CLASS [OPTION...] */
public class WekaTimer {
    public static void main(String[] args) throws Exception {
        Reader text = new InputStreamReader(new GZIPInputStream(new FileInputStream(args[0])), "UTF-8");
        Instances data = new Instances(new BufferedReader(text));
        data.setClassIndex(data.numAttributes() - 1);
        for (int row = 0; row < data.size(); row++) {
            data.set(row, new DenseInstance(data.get(row)));
        }
        System.out.println("loaded");
        double left = Double.parseDouble(args[1]);
        while (left > 0) {
            Classifier classifier = AbstractClassifier.forName(args[2], Arrays.copyOfRange(args, 3, args.length));
            long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            classifier.buildClassifier(data);
            double seconds = (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before) / 1e9;
            System.out.println(seconds);
            left -= seconds;
        }
    }
}
