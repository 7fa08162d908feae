"""The Streamlit side of the app."""
