"""Making a static model from sentence encoders, definitions and a trained model."""
