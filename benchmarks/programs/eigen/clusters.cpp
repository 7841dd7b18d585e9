// Clusters points by k-means, then finds each cluster's main axis by power iteration.
#include <Eigen/Core>

#include <cstdio>
#include <random>
#include <vector>

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int kDimensions = 16, kPoints = 2000, kClusters = 8;

static int nearest(const MatrixXd& centres, const VectorXd& point) {
  Eigen::Index best = 0;
  (centres.colwise() - point).colwise().squaredNorm().minCoeff(&best);
  return static_cast<int>(best);
}

int main() {
  std::mt19937 random(1);
  MatrixXd points(kDimensions, kPoints);
  for (int p = 0; p < kPoints; p++)
    for (int d = 0; d < kDimensions; d++)
      points(d, p) = random() % 1000 / 500.0 + (p % kClusters == d ? 5 : 0);

  MatrixXd centres = points.leftCols(kClusters);
  std::vector<int> owner(kPoints);
  for (int round = 0; round < 5; round++) {
    for (int p = 0; p < kPoints; p++)
      owner[p] = nearest(centres, points.col(p));
    VectorXd sizes = VectorXd::Zero(kClusters);
    centres.setZero();
    for (int p = 0; p < kPoints; p++) {
      centres.col(owner[p]) += points.col(p);
      sizes[owner[p]] += 1;
    }
    for (int c = 0; c < kClusters; c++)
      centres.col(c) /= sizes[c];
  }

  VectorXd spreads(kClusters);
  for (int c = 0; c < kClusters; c++) {
    MatrixXd scatter = MatrixXd::Zero(kDimensions, kDimensions);
    for (int p = 0; p < kPoints; p++) {
      if (owner[p] != c) continue;
      const VectorXd offset = points.col(p) - centres.col(c);
      scatter.noalias() += offset * offset.transpose();
    }
    VectorXd axis = VectorXd::Ones(kDimensions);
    for (int step = 0; step < 100; step++)
      axis = (scatter * axis).normalized();
    spreads[c] = axis.dot(scatter * axis);
  }
  for (int c = 0; c < kClusters; c++)
    std::printf("%.4f\n", spreads[c]);
}
